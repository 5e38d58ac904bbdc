# A PMM 3 client beside each member. This sample has not been run: it is only checked against the CRDs.
#
# It needs a Secret named pmm-server, whose key "token" holds the token of a service account on your PMM server.
apiVersion: v1
kind: List
items:
  - apiVersion: mysql.risso.dev/v1alpha1
    kind: MysqlCluster
    metadata:
      name: sample
    spec:
      upgradeOptions:
        apply: recommended
        sidecars: {pmm-client: pmm}
      podPolicy:
        volumes:
          - {name: pmm, emptyDir: {medium: Memory}}
        sidecars:
          - name: pmm-client
            image: percona/pmm-client:3.8.1
            volumeMounts:
              - {name: pmm, mountPath: /pmm}
            resources:
              requests: {cpu: 100m, memory: 192Mi}
            env:
              - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
              - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: pmm-mysql-user, key: password}}}
              - {name: PMM_AGENT_SERVER_ADDRESS, value: "pmm.example.com:443"}
              - {name: PMM_AGENT_SERVER_USERNAME, value: service_token}
              - {name: PMM_AGENT_SERVER_PASSWORD, valueFrom: {secretKeyRef: {name: pmm-server, key: token}}}
              - {name: PMM_AGENT_CONFIG_FILE, value: /pmm/agent.yaml}
              - {name: PMM_AGENT_PATHS_TEMPDIR, value: /pmm/tmp}
              - {name: PMM_AGENT_SETUP, value: "1"}
              - {name: PMM_AGENT_SETUP_FORCE, value: "1"}
              - {name: PMM_AGENT_SETUP_METRICS_MODE, value: push}
              - {name: PMM_AGENT_SETUP_NODE_TYPE, value: container}
              - {name: PMM_AGENT_SETUP_NODE_NAME, value: $(POD_NAMESPACE)-$(POD_NAME)}
              # This keeps the member's pod ready while the PMM server is down.
              - {name: PMM_AGENT_SIDECAR, value: "true"}
              # pmm-admin takes the password only as an argument, so the password is briefly in this container's process list.
              - name: PMM_AGENT_PRERUN_SCRIPT
                value: >-
                  pmm-admin status --wait=30s &&
                  pmm-admin add mysql --username=pmm --password="$DB_PASSWORD" --query-source=perfschema --skip-connection-check
                  --cluster=sample "$PMM_AGENT_SETUP_NODE_NAME" 127.0.0.1:3306
  - apiVersion: mysql.risso.dev/v1alpha1
    kind: MysqlUser
    metadata:
      name: pmm
    spec:
      clusterName: sample
      hosts: [127.0.0.1]
      maxConnections: 10
      permissions:
        - {database: "*", privileges: [SELECT, PROCESS, REPLICATION CLIENT]}
