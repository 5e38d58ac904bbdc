apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/mysql.risso.dev_mysqlbackups.yaml
  - bases/mysql.risso.dev_mysqlclusters.yaml
  - bases/mysql.risso.dev_mysqldatabases.yaml
  - bases/mysql.risso.dev_mysqlusers.yaml
# Deleting a CRD would delete every cluster.
commonAnnotations:
  argocd.argoproj.io/sync-options: Delete=false,Prune=false
  kustomize.toolkit.fluxcd.io/prune: disabled
