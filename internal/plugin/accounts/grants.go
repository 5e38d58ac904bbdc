package accounts

import (
	"regexp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/upstream"
)

var (
	roleGrant = regexp.MustCompile("^GRANT ((?:`[^`]+`@`%`,?)+) TO ")
	roleName  = regexp.MustCompile("`([^`]+)`@`%`")
)

func (c *Converter) addGrants(account upstream.Account, spec *v1alpha1.MysqlUserSpec) {
	var grants []upstream.Grant
	var revoked []string
	for _, line := range account.Grants {
		grant, isPlain := upstream.ParseGrant(line)
		switch roles := roleGrant.FindStringSubmatch(line); {
		case roles != nil:
			for _, role := range roleName.FindAllStringSubmatch(roles[1], -1) {
				spec.Roles = append(spec.Roles, role[1])
			}
		case !isPlain:
			c.remark(account, "lacks this grant: %s", line)
		case grant.Revokes:
			revoked = append(revoked, grant.Privileges...)
		default:
			grants = append(grants, grant)
		}
	}
	var passesOn, keeps int
	for _, grant := range grants {
		if grant.Privileges = c.expressible(account, grant, revoked); len(grant.Privileges) == 0 {
			continue
		}
		if grant.GrantOption {
			passesOn++
		} else {
			keeps++
		}
		for _, database := range c.databasesOf(account, grant) {
			addPermission(spec, database, grant)
		}
	}
	if spec.WithGrantOption = passesOn > 0 && keeps == 0; passesOn > 0 && keeps > 0 {
		c.remark(account, "lacks GRANT OPTION, because it has that for only some of its privileges")
	}
}

// expressible leaves out the privileges on columns, and those on the whole server from which a database is excepted.
func (c *Converter) expressible(account upstream.Account, grant upstream.Grant, revoked []string) []string {
	return slices.DeleteFunc(slices.Clone(grant.Privileges), func(privilege string) bool {
		switch {
		case strings.Contains(privilege, "("):
			c.remark(account, "lacks %s on %s.%s, because a MysqlUser grants only whole tables", privilege, grant.Database, grant.Table)
		case grant.Database == "" && len(revoked) > 0 && (privilege == "ALL PRIVILEGES" || slices.Contains(revoked, privilege)):
			c.remark(account, "lacks %s on *.*, because a MysqlUser cannot except a database from it", privilege)
		default:
			return privilege == "USAGE"
		}
		return true
	})
}

// databasesOf takes a lone '_' for itself, since that is how nearly everyone who wrote it meant it.
func (c *Converter) databasesOf(account upstream.Account, grant upstream.Grant) []string {
	switch {
	case grant.Database == "":
		return []string{"*"}
	case grant.Table != "":
		return []string{grant.Database}
	case !strings.Contains(strings.ReplaceAll(grant.Database, `\%`, ""), "%"):
		return []string{strings.NewReplacer(`\_`, "_", `\%`, "%", `\\`, `\`).Replace(grant.Database)}
	}
	c.remark(account, "has its privileges on %s only for the databases that exist now", grant.Database)
	return slices.DeleteFunc(slices.Clone(c.Databases), func(database string) bool { return !grant.Covers(database) })
}

// addPermission puts the tables of one database that have the same privileges into one entry, since a spec has room for few.
func addPermission(spec *v1alpha1.MysqlUserSpec, database string, grant upstream.Grant) {
	if grant.Table == "" {
		spec.Permissions = append(spec.Permissions, v1alpha1.Permission{Database: database, Privileges: grant.Privileges})
		return
	}
	const maxTables = 128
	for i, p := range spec.Permissions {
		if p.Database == database && len(p.Tables) > 0 && len(p.Tables) < maxTables && slices.Equal(p.Privileges, grant.Privileges) {
			spec.Permissions[i].Tables = append(spec.Permissions[i].Tables, grant.Table)
			return
		}
	}
	spec.Permissions = append(spec.Permissions, v1alpha1.Permission{Database: database, Tables: []string{grant.Table}, Privileges: grant.Privileges})
}
