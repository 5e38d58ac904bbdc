# Write to sample-mysql-haproxy:3306, and read from port 3307. Prometheus scrapes sample-mysql-metrics.
apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlCluster
metadata:
  name: sample
spec:
  haproxy:
    enabled: true
    replicas: 2
  metricsOpts:
    enabled: true
