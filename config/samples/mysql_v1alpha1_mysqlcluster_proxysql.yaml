# ProxySQL beside each member, pooling that member's connections. This sample has not been run: it is only checked
# against the CRDs.
#
# ProxySQL does not follow the leader. The Service below follows it by selecting the role label, and so switches about a
# second later than sample-leader does.
apiVersion: v1
kind: List
items:
  - apiVersion: mysql.risso.dev/v1alpha1
    kind: MysqlCluster
    metadata:
      name: sample
    spec:
      mysqlOpts:
        passwordSecretRef: {name: proxysql, key: password}
      upgradeOptions:
        apply: recommended
        sidecars: {proxysql: proxysql}
      podPolicy:
        volumes:
          - {name: proxysql-config, secret: {secretName: proxysql, items: [{key: proxysql.cnf, path: proxysql.cnf}]}}
          - {name: proxysql-data, emptyDir: {}}
        sidecars:
          - name: proxysql
            image: percona/proxysql2:2.7.3
            command: [proxysql, --foreground, --initial, --config, /config/proxysql.cnf, --datadir, /data]
            ports:
              - {name: proxysql, containerPort: 6033}
            volumeMounts:
              - {name: proxysql-config, mountPath: /config, readOnly: true}
              - {name: proxysql-data, mountPath: /data}
            resources:
              requests: {cpu: 100m, memory: 128Mi}
  - apiVersion: v1
    kind: Secret
    metadata:
      name: proxysql
    stringData:
      # Choose your own passwords, here and in proxysql.cnf.
      password: change-me
      proxysql.cnf: |
        admin_variables = { admin_credentials = "admin:change-me-too", mysql_ifaces = "127.0.0.1:6032" }
        mysql_variables = { interfaces = "0.0.0.0:6033", monitor_enabled = false, server_version = "8.4.0" }
        mysql_servers = ({ address = "127.0.0.1", port = 3306, hostgroup = 0, use_ssl = 1 })
        mysql_users = ({ username = "app", password = "change-me", default_hostgroup = 0 })
  - apiVersion: v1
    kind: Service
    metadata:
      name: sample-proxysql
    spec:
      selector:
        mysql.risso.dev/cluster: sample
        mysql.risso.dev/role: leader
      ports:
        - {name: mysql, port: 3306, targetPort: proxysql}
