# The operator's image. Every member's pod pulls it too, for its agent.
image:
  repository: localhost/mysql-operator
  tag: dev
  # sha256:…, to pin the content as well as the tag.
  digest: ""
  pullPolicy: IfNotPresent
# For the operator's own pod. A cluster names its own in spec.podPolicy.imagePullSecrets.
imagePullSecrets: []
# A prefix for every image that names no registry, such as mirror.example.com/hub.
imageRegistry: ""

mysql:
  # The image of a new cluster that names none. Empty: the operator's default.
  image: ""
# Likewise, for a cluster that enables mysqld_exporter or HAProxy.
exporter:
  image: ""
haproxy:
  image: ""

monitoring:
  # These two need the Prometheus Operator's CRDs. Their labels are what your Prometheus selects by.
  podMonitors:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
    # Names of alerts to leave out.
    disabled: []
    # How old the newest good backup of a cluster with a schedule may get.
    maxBackupAgeHours: 26
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

versionService:
  # What a cluster that names no version service asks. Empty: the one below if enabled, or else https://check.percona.com.
  endpoint: ""
  # Run a version service that serves the catalogue.
  enabled: false
  # A mapping, or the text of a file. For example:
  #   mysql:
  #     "8.4.2": {imagePath: "mysql:8.4.2", status: recommended}
  catalogue:
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 128Mi}
# How many clusters the version job may be upgrading at once.
maxConcurrentUpgrades: 5

# The one namespace whose clusters the operator manages. Empty: all.
watchNamespace: ""
# Move the leader off a node that is cordoned. This reads nodes, and so needs a ClusterRole even with watchNamespace.
watchNodes: true

# One is elected; the others stand by. Failover between members needs none of them.
replicaCount: 1
maxConcurrentReconciles: 8
logLevel: info

crds:
  # Turn off for a second release in the same Kubernetes cluster. An uninstall never removes them.
  install: true
rbac:
  create: true
serviceAccount:
  create: true
  # Empty: the Deployment's name.
  name: ""
  annotations: {}

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
extraEnv: []

# The name of the Deployment and its roles. Empty: <release>-mysql-operator.
fullnameOverride: ""
