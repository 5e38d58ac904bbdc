apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlDatabase
metadata:
  name: orders
spec:
  clusterName: sample
  characterSet: utf8mb4
