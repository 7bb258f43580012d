#!/bin/bash
# publish_access.sh FILE ADDRESS SECRET_URL: keeps the workers' access file, which the coordinator writes, in their
# Secret. They dial ADDRESS, whatever users are told. No token is ever on a command line.
set -uo pipefail

file=$1 address=$2 secret=$3
account=/var/run/secrets/kubernetes.io/serviceaccount

publish() {
  local access
  access=$(sed "s/\"address\": \"[^\"]*\"/\"address\": \"$address\"/" "$file" | base64 --wrap=0) || return
  printf '{"data": {"worker.json": "%s"}}' "$access" |
    curl --fail --silent --show-error --max-time 10 --noproxy '*' --output /dev/null --cacert "$account/ca.crt" \
      --header @<(printf 'Authorization: Bearer %s' "$(<"$account/token")") \
      --header 'Content-Type: application/merge-patch+json' --request PATCH --data-binary @- "$secret"
}

trap 'exit 0' TERM
while true; do
  # Again and again, since the file may be replaced and so may the Secret.
  if [[ -f $file ]] && publish; then sleep 60 & else sleep 2 & fi
  wait
done
