# The account's password is generated, and is stored in the Secret orders-mysql-user.
apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlUser
metadata:
  name: orders
spec:
  clusterName: sample
  permissions:
    - database: orders
      privileges: [SELECT, INSERT, UPDATE, DELETE]
  requireTLS: true
  maxConnections: 100
