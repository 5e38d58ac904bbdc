# Sessions through sample-mysql-gateway stay open during switchovers, rollouts and upgrades.
# It takes writes on port 3306, and reads on 3307.
apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlCluster
metadata:
  name: sample
spec:
  gateway:
    enabled: true
