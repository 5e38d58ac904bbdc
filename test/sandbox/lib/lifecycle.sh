# Brings the sandbox and the operator up, and takes them down.
# shellcheck shell=bash

create() {
  install_programs
  down
  say "Starting Kubernetes with $NODES nodes in $DIR"
  mkdir -p "$DIR"/{log,pid,pki}
  touch "$DIR/.risso-sandbox"
  for number in $(seq "$NODES"); do mkdir "$DIR/node$number"; done
  write_credentials
  pack_pause_image
  daemon sandbox unshare --net --mount --pid --uts --fork --kill-child --mount-proc "$SELF" _call boot_control_plane "$DIR"
  await 150 booted_or_ended
  running || fail "the control plane did not start: $(tail -n 5 "$DIR/log/sandbox.log")"
}

booted_or_ended() { [[ -f $DIR/control-plane.ready ]] || ! alive sandbox; }
await_node() { await 120 on_network kubectl wait --for=condition=Ready "node/node$1" --timeout 10s; }

up() {
  running || create
  inside start_apiserver
  inside each_node start_node
  each_node await_node
  await 60 on_network kubectl get serviceaccount default --request-timeout 5s
  say "The sandbox is up"
}

down() {
  [[ -e $DIR ]] || return 0
  [[ -f $DIR/.risso-sandbox ]] || fail "$DIR is not a sandbox's directory: set RISSO_SANDBOX to a path that is free"
  ! running || end_daemon sandbox "$(first_process)"
  remove_cgroups
  remove_s3_data
  rm -rf "$DIR"
}

# The tag follows the image's content, so a new binary replaces the operator and reaches new agents.
# shellcheck disable=SC2120 # the verb passes its flags
deploy() {
  local name
  say "Building the operator's image"
  name=$(make --silent --no-print-directory -C "$REPO" image IMG=localhost/mysql-operator ARCHIVE="$DIR/operator.tar")
  load_once "$DIR/operator.tar" "$name"
  mysql_image "$SANDBOX_MYSQL_VERSION"
  say "Installing the chart with $name"
  on_network kubectl apply -f - >/dev/null <<YAML
{apiVersion: v1, kind: Namespace, metadata: {name: risso-system, labels: {pod-security.kubernetes.io/enforce: restricted}}}
YAML
  on_network helm upgrade --install risso "$REPO/charts/mysql-operator" --namespace risso-system \
    --force-conflicts --wait --timeout 3m --set-string "image.repository=${name%:*},image.tag=${name##*:}" \
    --set-string "mysql.image=mysql:$SANDBOX_MYSQL_VERSION" "$@" >/dev/null
}

run() {
  if ! running; then
    trap down EXIT
    trap 'exit 1' INT TERM
  fi
  up
  deploy
  "$@"
}
