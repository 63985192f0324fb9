# shellcheck shell=bash
# Downloads that outlast a bad connection.

# curl_url URL ARGUMENT... is curl. It waits out a busy server for as long as that asks, up to ten minutes in all.
# A mirror's address may hold a password, so it is kept off the command line, which every user can read.
curl_url() {
  curl --config - --fail --silent --show-error --location --netrc-optional --retry 5 --retry-max-time 600 \
    --connect-timeout 30 --speed-limit 1 --speed-time 60 "${@:2}" <<<"url = \"$1\""
}

# has_sha256 FILE HASH succeeds if FILE is there, with that hash.
has_sha256() { [[ -f $1 && $(sha256sum <"$1") == "$2  -" ]]; }

# download URL SHA256 FILE writes FILE only if it has that hash. It goes on from what a broken download has left in
# FILE.part: in this run for as long as bytes come, and in the next.
download() {
  local url=$1 hash=$2 file=$3 part=$3.part had status restarts=0
  local -r no_ranges=33 # curl's status
  has_sha256 "$file" "$hash" && return
  mkdir -p "${file%/*}"
  until has_sha256 "$part" "$hash"; do
    touch "$part"
    had=$(stat --format=%s "$part") status=0
    curl_url "$url" --continue-at - --output "$part" || status=$?
    if ((status != 0 && status != no_ranges)); then
      (($(stat --format=%s "$part") > had)) || return 1
    elif ! has_sha256 "$part" "$hash"; then
      rm "$part"
      # The fault may have been in the old bytes.
      ((had > 0 && restarts++ < 2)) && continue
      say "What the server sent is not the published ${file##*/}"
      return 1
    fi
  done
  mv "$part" "$file"
}
