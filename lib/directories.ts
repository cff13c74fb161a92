/** False for what cannot be examined too, since reading it as a file then says what is wrong. */
export function isDirectory(path: string): Promise<boolean> {
  return Deno.stat(path).then((info) => info.isDirectory, () => false);
}

/** The names in a directory, sorted. */
export async function entriesOf(directory: string): Promise<string[]> {
  return (await Array.fromAsync(Deno.readDir(directory), ({ name }) => name)).sort();
}
