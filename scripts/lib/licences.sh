# shellcheck shell=bash
# The licences of all that goes into the binaries.

# print_notices TITLE FOLDER PACKAGE_FOLDER... prints the licence files in the packages' folders, and in those above
# them as far as FOLDER.
print_notices() {
  local title=$1 top=$2 dir file files
  shift 2
  files=$(
    for dir; do
      for (( ; ${#dir} >= ${#top}; )); do
        find "$dir" -maxdepth 1 -type f -regextype egrep -iregex '.*/(licen[cs]e|copying|notice|patents|ofl|edl-)[^/]*' ! -name '*.go'
        # The Go fonts keep theirs under another name.
        [[ $dir != */font/gofont ]] || echo "$dir/ttfs/README"
        dir=${dir%/*}
      done
    done | sort --unique
  )
  [[ -n $files ]] || die "$title has no licence file"
  while read -r file; do
    printf '\n======== %s: %s ========\n\n' "$title" "${file#"$top"/}"
    cat "$file"
  done <<<"$files"
}

# print_licences PACKAGE... prints the copyright file of those Go programs.
print_licences() {
  local linked module dirs
  linked=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}{{"\t"}}{{.Dir}}{{"\t"}}{{$.Dir}}{{end}}{{end}}' "$@")
  cat packaging/copyright
  cut --fields=1 <<<"$linked" | sort --unique | while read -r module; do
    mapfile -t dirs < <(awk -F'\t' -v module="$module" '$1 == module { print $2; print $3 }' <<<"$linked")
    print_notices "$module" "${dirs[@]}"
  done
}
