// The search and the filters. They only hide cases, and never make markup from text.
const search = document.querySelector("search");
const box = search.querySelector("[type=search]");
const choices = [...search.querySelectorAll("[type=radio]")];
const groups = Array.from(document.querySelectorAll(".group"), (group) => ({
  group,
  cases: Array.from(group.querySelectorAll(".case"), (element) => ({
    element,
    filters: ["", ...element.dataset.filters.split(" ")],
  })),
}));

function fold(text) {
  return text.normalize().toLowerCase();
}

function update() {
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  const chosen = choices.find(({ checked }) => checked).value;
  const found = [];
  for (const { group, cases } of groups) {
    let shown = 0;
    for (const item of cases) {
      const matches = words.every((word) =>
        (item.text ??= fold(item.element.textContent)).includes(word)
      );
      if (matches) found.push(item);
      item.element.hidden = !matches || !item.filters.includes(chosen);
      if (!item.element.hidden) shown++;
    }
    group.hidden = shown === 0;
    group.querySelector("output").value = shown;
  }
  for (const { value, nextElementSibling: count } of choices) {
    count.value = found.filter(({ filters }) => filters.includes(value)).length;
  }
  document.getElementById("none").hidden = groups.some(({ group }) => !group.hidden);
}

search.addEventListener("input", update);
// A browser may restore what was typed and chosen after this script has run.
addEventListener("pageshow", update);
search.hidden = false;
update();
