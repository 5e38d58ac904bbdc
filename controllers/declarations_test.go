package controllers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

func (w *world) declare(kind, name, spec string) {
	w.Helper()
	object := &unstructured.Unstructured{}
	w.must(yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: mysql.risso.dev/v1alpha1, kind: %s, spec: {clusterName: db, %s}}", kind, spec), object))
	w.create(object, name)
}

// declared waits until the leader is asked for just these, each as NAME or "drop NAME".
func (w *world) declared(want ...string) (declaration protocol.Declaration, revisions []string) {
	w.Helper()
	w.eventually(fmt.Sprintf("%q to be declared", want), func() bool {
		var names []string
		declaration, _ = protocol.Decode[protocol.Declaration](string(w.secret("db-mysql-system")[protocol.DeclarationKey]))
		revisions = nil
		note := func(entry protocol.Entry) {
			names, revisions = append(names, map[bool]string{true: "drop "}[entry.Drop]+entry.Name), append(revisions, entry.Revision)
		}
		for _, user := range declaration.Users {
			note(user.Entry)
		}
		for _, database := range declaration.Databases {
			note(database.Entry)
		}
		return slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(want)))
	})
	return declaration, revisions
}

// applyDeclared plays the leader.
func (w *world) applyDeclared(want ...string) protocol.Declaration {
	w.Helper()
	declaration, revisions := w.declared(want...)
	w.report(w.leader, func(r *protocol.Report) { r.Declared = &protocol.Declared{Applied: revisions} })
	return declaration
}

func (w *world) expectUser(name, reason string, texts ...string) *v1alpha1.MysqlUser {
	w.Helper()
	var user *v1alpha1.MysqlUser
	w.eventually(fmt.Sprintf("the user %s to be %s with %q", name, reason, texts), func() bool {
		user = get(w, &v1alpha1.MysqlUser{}, name)
		ready := meta.FindStatusCondition(user.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason == reason && user.Status.ObservedGeneration == user.Generation &&
			!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(ready.Message, text) })
	})
	return user
}

func TestAUserThroughItsLife(t *testing.T) {
	w := newWorld(t)
	w.declare("MysqlUser", "orders", `hosts: [A.b, a.B], passwordSecretRef: {name: mine, key: a},
		permissions: [{database: "*", privileges: [process]}, {database: d, tables: [t, "*"], privileges: [Lock  Tables, select]}]`)
	w.expectUser("orders", "ClusterNotFound")
	w.apply("")
	w.expectUser("orders", "InvalidSecret", "spec.passwordSecretRef", "mine does not exist")
	w.create(&corev1.Secret{StringData: map[string]string{"a": "first\n"}}, "mine")
	w.expectUser("orders", "NoLeader")
	w.bringUp()
	w.expectUser("orders", "Applying")

	got := w.applyDeclared("orders").Users[0]
	want := protocol.User{Entry: got.Entry, Hosts: []string{"a.b"}, Password: "first", Permissions: []protocol.Permission{
		{Privileges: []string{"PROCESS"}}, {Database: "d", Privileges: []string{"LOCK TABLES", "SELECT"}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	binding := w.secret(w.expectUser("orders", "Applied").Status.Binding.Name)
	if want := "mysql://orders:first@db-leader." + w.namespace + ".svc:3306/d"; string(binding["uri"]) != want {
		t.Errorf("the URI is %s, want %s", binding["uri"], want)
	}

	// A new leader, which has yet to answer, changes nothing, and neither does a new operator.
	w.expectNoWrites("with a leader that has not answered", func() {
		w.report(0, func(r *protocol.Report) { r.Declared = nil })
		w.startOperator()
	})

	w.setSecret("mine", map[string][]byte{"a": []byte("second")})
	w.expectUser("orders", "Applying")
	declaration, revisions := w.declared("orders")
	w.report(0, func(r *protocol.Report) {
		r.Declared = &protocol.Declared{Failures: []protocol.Failure{{Revision: revisions[0], Message: "too weak", Refused: true}}}
	})
	if user := w.expectUser("orders", "Refused", "too weak"); declaration.Users[0].Password != "second" || !meta.IsStatusConditionTrue(user.Status.Conditions, v1alpha1.ConditionStalled) {
		t.Errorf("the new password is not declared, or the status is %+v", user.Status)
	}
	w.patch(&v1alpha1.MysqlUser{}, "orders", "spec: {permissions: [{database: d, privileges: [SELCT]}]}")
	w.expectUser("orders", "InvalidSpec", "spec.permissions[0].privileges", "SELCT")
	w.declared()

	w.delete(&v1alpha1.MysqlUser{}, "orders")
	w.expectUser("orders", "Applying", "to be dropped", "Retain")
	w.applyDeclared("drop orders")
	w.expectGone(&v1alpha1.MysqlUser{}, "orders")
	w.declared()
	w.expectGone(&corev1.Secret{}, "orders-mysql-user")
}

func TestOneObjectManagesAName(t *testing.T) {
	w := readyWorld(t, "{}")
	w.declare("MysqlUser", "z-first", "user: shared")
	w.applyDeclared("shared")
	w.expectUser("z-first", "Applied")
	w.create(&corev1.Secret{StringData: map[string]string{"password": "theirs"}}, "taken-mysql-user")
	for name, spec := range map[string]string{"a-second": "user: shared", "a-third": "user: shared", "app": "", "taken": ""} {
		w.declare("MysqlUser", name, spec)
	}
	w.expectUser("a-second", "NameTaken", "the MysqlUser z-first manages")
	w.expectUser("app", "NameTaken", "spec.mysqlOpts.user")
	w.expectUser("taken", "NameTaken", "the Secret taken-mysql-user")

	// None of these may drop anything, and so none waits for the leader.
	for _, name := range []string{"a-third", "app", "taken", "z-first"} {
		w.delete(&v1alpha1.MysqlUser{}, name)
		w.expectGone(&v1alpha1.MysqlUser{}, name)
	}
	w.expectUser("a-second", "Applying")
	if declaration := w.applyDeclared("shared"); declaration.Users[0].Password != string(w.secret("a-second-mysql-user")["password"]) {
		t.Error("the successor's password is not declared")
	}
	if theirs := w.secret("taken-mysql-user"); len(theirs) != 1 {
		t.Errorf("a stranger's Secret became %q", theirs)
	}
}

func TestWhenADatabaseIsNotDropped(t *testing.T) {
	for name, deletion := range map[string]func(*world){
		"its cluster is deleted": func(w *world) {
			w.patch(&v1alpha1.MysqlCluster{}, "db", "metadata: {finalizers: [example.com/slow]}")
			w.delete(&v1alpha1.MysqlCluster{}, "db")
		},
		// No namespace controller runs here, so the cluster stays, as it may for a moment anywhere.
		"its namespace is deleted": func(w *world) {
			w.must(admin.Delete(w.Context(), &corev1.Namespace{ObjectMeta: get(w, &corev1.Namespace{}, w.namespace).ObjectMeta}))
			w.eventually("the API server to refuse new objects", func() bool {
				probe := &corev1.ConfigMap{}
				probe.Namespace, probe.Name = w.namespace, "probe"
				return admin.Create(w.Context(), probe, client.DryRunAll) != nil
			})
		},
		"its policy is changed in time": func(w *world) {
			w.delete(&v1alpha1.MysqlDatabase{}, "precious")
			w.declared("drop precious")
			w.patch(&v1alpha1.MysqlDatabase{}, "precious", "spec: {deletionPolicy: Retain}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := readyWorld(t, "{replicas: 1}")
			w.declare("MysqlDatabase", "precious", "deletionPolicy: Delete")
			w.applyDeclared("precious")
			w.eventually("it to be applied", func() bool { return get(w, &v1alpha1.MysqlDatabase{}, "precious").Status.WasApplied })
			deletion(w)
			w.must(client.IgnoreNotFound(admin.DeleteAllOf(w.Context(), &v1alpha1.MysqlDatabase{}, client.InNamespace(w.namespace))))
			w.expectGone(&v1alpha1.MysqlDatabase{}, "precious")
			if text := w.secret("db-mysql-system")[protocol.DeclarationKey]; strings.Contains(string(text), "drop") {
				t.Errorf("the declaration is %s", text)
			}
		})
	}
}

func TestADuplicateDoesNotDropWhatWasRetained(t *testing.T) {
	w := readyWorld(t, "{replicas: 1}")
	w.declare("MysqlDatabase", "kept", "")
	w.applyDeclared("kept")
	w.declare("MysqlDatabase", "twin", "database: kept, deletionPolicy: Delete")
	w.delete(&v1alpha1.MysqlDatabase{}, "kept")
	w.eventually("the twin to take over", func() bool { return len(get(w, &v1alpha1.MysqlDatabase{}, "twin").Finalizers) > 0 })
	w.delete(&v1alpha1.MysqlDatabase{}, "twin")
	w.expectGone(&v1alpha1.MysqlDatabase{}, "twin") // no leader answers, so it waited for no drop
}

func TestAPausedClusterKeepsItsPasswords(t *testing.T) {
	w := readyWorld(t, "{replicas: 1}")
	w.create(&corev1.Secret{StringData: map[string]string{"a": "first"}}, "mine")
	w.declare("MysqlUser", "old", "passwordSecretRef: {name: mine, key: a}")
	w.applyDeclared("old")
	w.expectUser("old", "Applied")
	w.edit("{paused: true}")
	w.setSecret("mine", map[string][]byte{"a": []byte("second")})
	w.declare("MysqlUser", "new", "")
	w.expectUser("new", "Paused")
	w.expectUser("old", "Applied")
	if declaration, _ := w.declared("old"); declaration.Users[0].Password != "first" || string(w.secret("old-mysql-user")["password"]) != "first" {
		t.Error("a password changed during the pause")
	}
	w.edit("{paused: false}")
	w.declared("old", "new")
}
