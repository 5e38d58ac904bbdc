// Package accounts turns a source's accounts into MysqlUsers. It does no I/O.
//
// A MysqlUser cannot say all that a GRANT can. What it cannot say is left out with a remark, and is never widened.
package accounts

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/upstream"
)

const hashKey = "hash"

// User is the manifests for the accounts of one name.
type User struct {
	// Secret is nil if there is no hash to keep.
	Secret *corev1.Secret
	User   v1alpha1.MysqlUser
}

// Converter holds what all accounts share, and collects the remarks.
type Converter struct {
	Cluster *v1alpha1.MysqlCluster
	// Databases are the source's, for the grants that name a pattern.
	Databases []string
	Remarks   []string
}

func (c *Converter) remark(account upstream.Account, format string, args ...any) {
	c.Remarks = append(c.Remarks, account.String()+": "+fmt.Sprintf(format, args...))
}

// Convert takes accounts that are sorted by name. Those of one name become one MysqlUser, if they differ only in their host.
func (c *Converter) Convert(accounts []upstream.Account) (users []User) {
	// The account for any host is the one that pods log in to, so it is the one to keep.
	accounts = slices.SortedStableFunc(slices.Values(accounts), func(a, b upstream.Account) int {
		return cmp.Or(strings.Compare(a.User, b.User), len(strings.Trim(a.Host, "%"))-len(strings.Trim(b.Host, "%")))
	})
	for _, account := range accounts {
		if why := c.whyLeftOut(account); why != "" {
			c.remark(account, "is left out, because %s", why)
			continue
		}
		next := c.convert(account)
		if len(users) == 0 || users[len(users)-1].User.Spec.User != account.User {
			users = append(users, next)
			continue
		}
		first := &users[len(users)-1]
		next.User.Spec.Hosts = first.User.Spec.Hosts
		// Two hashes of one password differ in their salt, so a different hash proves nothing.
		if !reflect.DeepEqual(next.User, first.User) {
			c.remark(account, "is left out, because it differs from %s@%s in more than its host", account.User, first.User.Spec.Hosts[0])
			continue
		}
		first.User.Spec.Hosts = append(first.User.Spec.Hosts, account.Host)
		if !reflect.DeepEqual(next.Secret, first.Secret) {
			c.remark(account, "gets the password of %s@%s", account.User, first.User.Spec.Hosts[0])
		}
	}
	return users
}

var hostPattern = regexp.MustCompile(`^[-A-Za-z0-9._%:/]+$`)

func (c *Converter) whyLeftOut(account upstream.Account) string {
	switch {
	case account.User == c.Cluster.Spec.MysqlOpts.User:
		return "spec.mysqlOpts.user has its name. Give its password in spec.mysqlOpts.passwordSecretRef. It has all privileges on " +
			c.Cluster.Spec.MysqlOpts.Database + ", and no others"
	case account.User == "" || !hostPattern.MatchString(account.Host):
		return "a MysqlUser cannot have its name or its host"
	case !slices.Contains([]string{password.CachingSHA2, password.Native, password.SHA256}, account.Plugin):
		return "it logs in with the plugin " + account.Plugin
	case account.TLS != "" && account.TLS != "ANY":
		return "it must show a certificate, which a MysqlUser cannot demand"
	}
	return ""
}

func (c *Converter) convert(account upstream.Account) User {
	meta := metav1.ObjectMeta{Name: c.objectName(account.User), Namespace: c.Cluster.Namespace}
	u := User{User: v1alpha1.MysqlUser{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "MysqlUser"}, ObjectMeta: meta,
		Spec: v1alpha1.MysqlUserSpec{
			ClusterName: c.Cluster.Name, User: account.User, Hosts: []string{account.Host}, RequireTLS: account.TLS != "", MaxConnections: account.MaxConnections,
		},
	}}
	spec := &u.User.Spec
	if account.Locked {
		spec.Locked = new(true)
	}
	if _, err := password.ParseHash(account.HexHash); err == nil {
		meta.Name += "-hash"
		u.Secret = &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: meta, StringData: map[string]string{hashKey: account.HexHash}}
		spec.PasswordHashSecretRef = &v1alpha1.SecretKeyRef{Name: v1alpha1.SecretName(meta.Name), Key: hashKey}
	} else if !account.Locked {
		c.remark(account, "has no password, and gets a generated one")
	}
	c.addGrants(account, spec)
	return u
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// objectName adds a digest to a name that had to be changed, so that app_rw and App-RW get two objects.
func (c *Converter) objectName(user string) string {
	plain := strings.Trim(notInNames.ReplaceAllString(strings.ToLower(user), "-"), "-")
	if plain != user {
		plain = strings.TrimPrefix(plain+"-"+names.Digest(user)[:4], "-")
	}
	return c.Cluster.Name + "-" + plain
}
