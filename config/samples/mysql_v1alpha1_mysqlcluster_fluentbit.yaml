# Fluent Bit beside each member, forwarding the log files that mysqld writes. This sample has not been run: it is only
# checked against the CRDs.
#
# The error log and the slow log go to the mysql container's output, where your node's collector finds them. This sample
# is for the other logs: the general log, or an audit plugin's log. Nothing rotates the general log, so turn it on only
# for a while.
apiVersion: mysql.risso.dev/v1alpha1
kind: MysqlCluster
metadata:
  name: sample
spec:
  mysqlOpts:
    mysqlConf:
      general_log_file: /var/log/mysql/general.log
  upgradeOptions:
    apply: recommended
    sidecars: {logs: logCollector}
  podPolicy:
    volumes:
      - {name: logs, emptyDir: {}}
    volumeMounts:
      - {name: logs, mountPath: /var/log/mysql}
    sidecars:
      - name: logs
        image: percona/fluentbit:5.0.6-1
        command: [/opt/fluent-bit/bin/fluent-bit]
        args:
          - --input=tail
          - --prop=path=/var/log/mysql/*.log
          - --prop=db=/var/log/mysql/positions.db
          - --prop=read_from_head=true
          - --output=forward://logs.example.com:24224
          - --match=*
        volumeMounts:
          - {name: logs, mountPath: /var/log/mysql}
        resources:
          requests: {cpu: 20m, memory: 64Mi}
