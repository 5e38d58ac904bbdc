# A pool of volumes that any node can mount, as network disks are. Unlike hostPath ones, they honour fsGroup.
# shellcheck shell=bash

VOLUMES=60

new_volume() { # makes a directory, and prints the manifest of its volume
  local name
  printf -v name 'volume-%04x%04x' "$RANDOM" "$RANDOM"
  mkdir -p "$DIR/volumes/$name/lost+found"
  cat <<YAML
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: $name, annotations: {pv.kubernetes.io/provisioned-by: risso.dev/sandbox}}
spec:
  storageClassName: sandbox
  persistentVolumeReclaimPolicy: Delete
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce, ReadWriteMany]
  local: {path: $DIR/volumes/$name}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}
YAML
}

create_volumes() {
  {
    cat <<YAML
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: sandbox, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: kubernetes.io/no-provisioner
allowVolumeExpansion: true
YAML
    for _ in $(seq "$VOLUMES"); do new_volume; done
  } | kubectl create --validate=false -f - >/dev/null
}

# As a provisioner would, this deletes a volume once its PVC is gone. A new one keeps the pool full.
replace_released_volumes() {
  local name state
  while sleep 1; do # the watch ends whenever the API server stops
    while read -r name state; do
      [[ $state == Released/Delete && -d $DIR/volumes/$name ]] || continue
      kubectl delete persistentvolume "$name" --wait=false || continue
      rm -rf "$DIR/volumes/$name"
      new_volume | kubectl create --validate=false -f - || true
    done < <(kubectl get persistentvolumes --watch \
      -o jsonpath='{.metadata.name} {.status.phase}/{.spec.persistentVolumeReclaimPolicy}{"\n"}')
  done
}
