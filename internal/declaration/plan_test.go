package declaration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// The rest is tested through the reconciler, against a real API server.
func TestANewUserCannotCrowdOutThoseInPlace(t *testing.T) {
	users := make([]v1alpha1.MysqlUser, 40)
	for i := range users {
		users[i].Name = fmt.Sprint("user", i)
		users[i].Spec.Permissions = []v1alpha1.Permission{{Database: "d", Tables: slices.Repeat([]string{strings.Repeat("t", 64)}, 128), Privileges: []string{"ALL"}}}
	}
	users[39].Finalizers = []string{v1alpha1.DropFinalizer}
	items := Items(users, nil, "app")
	for _, item := range items {
		item.Secret.Password = "secret"
	}
	plan, err := NewPlan(Cluster{UID: "uid"}, items)
	if err != nil {
		t.Fatal(err)
	}
	declaration, err := protocol.Decode[protocol.Declaration](plan.Text)
	if err != nil || !slices.ContainsFunc(declaration.Users, func(user protocol.User) bool { return user.Name == "user39" }) {
		t.Fatalf("the declaration cannot be read (%v), or lacks the user that was in place", err)
	}
	left := slices.DeleteFunc(plan.Steps, func(step Step) bool { return step.outcome.reason != "TooMany" || step.WantsFinalizer })
	if len(left) == 0 || len(left)+len(declaration.Users) != len(users) {
		t.Errorf("%d are declared, and %d are told that there is no room", len(declaration.Users), len(left))
	}
}
