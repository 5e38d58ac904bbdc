# Three members on three nodes, with fixed resources and TLS for every client.
# docs/reference/cluster.md explains each field.
apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlCluster
metadata:
  name: shop
spec:
  replicas: 3
  mysqlOpts:
    image: percona/percona-server:8.4.10-10.1
    database: shop
    user: shop
    # To choose the password yourself:
    # passwordSecretRef: {name: shop-passwords, key: app}
    mysqlConf:
      max_connections: 500
      slow_query_log: ON
      long_query_time: 0.5
    resources:
      requests: {cpu: "2", memory: 8Gi}
      limits: {memory: 8Gi}
  failover:
    electionTimeout: 2s
    stallTimeout: 15s
    autoRebuild: true
  persistence:
    size: 100Gi
    whenDeleted: Retain
  services:
    leader:
      type: ClusterIP
    follower:
      maxLag: 10s
  tls:
    required: true
  upgradeOptions:
    apply: recommended
    schedule: "0 4 * * 2"
    soak: 30m
  podPolicy:
    labels:
      team: shop
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                mysql.risso.dev/cluster: shop
                app.kubernetes.io/component: database
