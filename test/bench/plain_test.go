//go:build sandbox

package bench

import (
	"crypto/tls"
	"fmt"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// plainServer has no operator, and MySQL's defaults with GTIDs and the same durability as a member.
// The shell restarts mysqld, so that no run waits for the kubelet's back-off.
const plainServer = `---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: plain-%[1]d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: plain-%[1]d}
spec:
  nodeSelector: {kubernetes.io/hostname: node%[1]d}
  securityContext: {runAsUser: 999, fsGroup: 999, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: data, persistentVolumeClaim: {claimName: plain-%[1]d}}]
  containers:
    - name: mysql
      image: %[2]s
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: data, mountPath: /var/lib/mysql}]
      command: [sh, -ec]
      args:
        - |
          printf 'CREATE USER root;\nGRANT ALL ON *.* TO root;\nCREATE DATABASE app;\n' >/tmp/init.sql
          [ -d /var/lib/mysql/data ] ||
            mysqld --no-defaults --initialize-insecure --datadir=/var/lib/mysql/data --init-file=/tmp/init.sql --skip-log-bin
          until mysqld --no-defaults --datadir=/var/lib/mysql/data --socket=/tmp/socket --mysqlx=OFF --secure-file-priv=NULL --skip-name-resolve \
            --server-id=%[1]d --gtid-mode=ON --enforce-gtid-consistency --sync-binlog=1 --innodb-flush-log-at-trx-commit=1 %[3]s
          do sleep 1; done
`

// startPlainServers starts one on each node, and returns the names of their pods.
func startPlainServers(t *testing.T, namespace *harness.Namespace, image, flags string) (pods []string) {
	for number := 1; number <= 3; number++ {
		namespace.Apply(t, fmt.Sprintf(plainServer, number, image, flags))
		pods = append(pods, fmt.Sprint("plain-", number))
	}
	return pods
}

func awaitPlainServer(t *testing.T, namespace *harness.Namespace, pod string) harness.Login {
	login := harness.Login{User: "root", Database: "app", TLS: &tls.Config{InsecureSkipVerify: true}}
	harness.Await(t, harness.StartTime, pod+" to start", func() error {
		address := namespace.Pod(t, pod).Status.PodIP
		if address == "" {
			return errors.New("it has no address")
		}
		login.Address = harness.Address(address)
		return login.Expect("SELECT @@hostname", pod)
	})
	return login
}
