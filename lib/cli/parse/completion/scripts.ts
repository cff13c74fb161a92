// Each script hands the line to `ork __complete`, so none goes stale when ork changes. The line
// travels in a variable, because it may hold a secret and arguments are visible to other users.
// The reply is one `value<TAB>description` per line, then `:0` for file names or `:4` for none.

const BASH = `# ork completion for bash. Load it with: eval "$(ork completion bash)"
_ork() {
  local line files= program=$1 typed=\${COMP_LINE:0:COMP_POINT}
  # An alias is not expanded for us, and may hold a subcommand or flags.
  if [[ $(type -t "$1") == alias ]]; then
    program=\${BASH_ALIASES[$1]:-ork}
    typed=$program\${typed#*"$1"}
    program=\${program%% *}
  fi
  declare -F "$program" >/dev/null || type -P "$program" >/dev/null || program=ork
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) files=1 ;;
      :4) ;;
      *) COMPREPLY+=("$line") ;;
    esac
  done < <(ORK_COMPLETE_SHELL=bash ORK_COMPLETE_LINE="$typed" \\
    ORK_COMPLETE_WORD="$2" "$program" __complete 2>/dev/null)
  if [[ $files ]]; then compopt -o default; else compopt +o default; fi 2>/dev/null
  return 0
}
complete -o default -F _ork ork
`;

const ZSH = `#compdef ork
# ork completion for zsh. Load it, after compinit, with: eval "$(ork completion zsh)"
_ork() {
  local line
  local -a lines choices typed
  typed=("\${(@)words[1,CURRENT-1]}")
  # With the option complete_aliases, an alias is not expanded for us.
  if [[ -o complete_aliases && -n $aliases[$typed[1]] ]]; then
    typed[1]=(\${(z)aliases[$typed[1]]})
  fi
  local program=\${(Q)typed[1]}
  whence -p -- $program >/dev/null || (( $+functions[$program] )) || program=ork
  lines=("\${(@f)$(ORK_COMPLETE_SHELL=zsh \\
    ORK_COMPLETE_LINE="$typed $QIPREFIX$PREFIX" $program __complete 2>/dev/null)}")
  compset -P 1 '-[^=]#='
  if [[ $lines[-1] == :0 ]]; then
    _files
    return
  fi
  for line in "\${(@)lines[1,-2]}"; do
    line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
    choices+=("\${line/$'\\t'/:}")
  done
  _describe ork choices
}
if [[ $funcstack[1] == _ork ]]; then _ork "$@"; else compdef _ork ork; fi
`;

const FISH = `# ork completion for fish. Load it with: ork completion fish | source
function __ork_complete
    set -l word (commandline -ct)
    set -l words (commandline -opc)
    set -lx ORK_COMPLETE_SHELL fish
    set -lx ORK_COMPLETE_LINE (string join ' ' -- (string escape -- $words) "$word")
    set -l lines ($words[1] __complete 2>/dev/null)
    set -l flag (string match -r -- '^-[^=]*=' $word; or echo '')
    if test "$lines[-1]" = :0
        # A command that has no completions of its own gets file names.
        complete -C "__ork_file_names $word"
    else if set -q lines[2]
        printf '%s\\n' $flag$lines[1..-2]
    end
end
complete -c ork -e
complete -c ork -f -a '(__ork_complete)'
`;

const POWERSHELL = `# ork completion for PowerShell. Load it with:
# ork completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName @(
    'ork'
    Get-Alias | Where-Object Definition -eq ork | ForEach-Object Name
) -ScriptBlock {
    param($word, $command, $cursor)
    $length = $cursor - $command.Extent.StartOffset
    $env:ORK_COMPLETE_SHELL = 'powershell'
    $env:ORK_COMPLETE_LINE = $command.Extent.Text.PadRight($length).Substring(0, $length)
    $lines = @(& $command.GetCommandName() __complete 2>$null)
    Remove-Item Env:ORK_COMPLETE_SHELL, Env:ORK_COMPLETE_LINE
    # With no result, PowerShell offers file names.
    if ($lines.Count -lt 2) { return }
    $flag = if ($word -match '^-[^=]*=') { $Matches[0] } else { '' }
    foreach ($line in $lines[0..($lines.Count - 2)]) {
        $value, $description = $line -split "\`t", 2
        $text = $flag + $value
        if ($text -notmatch '^[\\w=:./-]+$') {
            $escaped = [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text)
            $text = "'$escaped'"
        }
        $tip = if ($description) { $description } else { $value }
        [Management.Automation.CompletionResult]::new($text, $value, 'ParameterValue', $tip)
    }
}
`;

export const COMPLETION_SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH, powershell: POWERSHELL };
