package plugin

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
)

const redacted = "REDACTED"

// secrets is the values that must not be in a bundle.
type secrets []string

var (
	secretKey = regexp.MustCompile(`(?i)password|passwd|pwd|secret|token|credential|access_key`)
	// A setting in my.cnf with such a name, and the two places where a URL carries credentials.
	secretSetting  = regexp.MustCompile(`(?im)^([\w.-]*(?:` + strings.TrimPrefix(secretKey.String(), "(?i)") + `)[\w.-]* *=).*$`)
	urlCredentials = regexp.MustCompile(`(://)[^/\s@"]+@`)
	urlQuery       = regexp.MustCompile(`(://[^\s"?]+\?)[^\s"]+`)
	// quotedData is where a replication error goes on to show a statement, or a row's key.
	quotedData = regexp.MustCompile(`( Query: | Duplicate entry ).*`)
)

func (s *secrets) learn(data map[string][]byte) {
	for key, value := range data {
		// Striking out a very short one would garble every file, and show by that what it is.
		if text := strings.TrimSpace(string(value)); secretKey.MatchString(key) && len(text) >= 4 {
			*s = append(*s, text)
		}
	}
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) }) // one may be a part of another
}

func (s secrets) strike(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	text = urlCredentials.ReplaceAllString(text, "${1}"+redacted+"@")
	text = urlQuery.ReplaceAllString(text, "${1}"+redacted)
	return quotedData.ReplaceAllString(text, "${1}"+redacted)
}

// redactObject changes a JSON object in place. It takes out each kind of place where users are known to put secrets,
// and the copies that Kubernetes and the operator keep of those.
func (s secrets) redactObject(object map[string]any) map[string]any {
	for name, value := range object {
		fields, _ := value.(map[string]any)
		switch name {
		case "managedFields", mysqlcluster.PredecessorKey:
			delete(object, name)
		case "annotations", "serviceAccountAnnotations":
			s.redactValues(fields, func(key string) bool { return !isHarmlessAnnotation(key) })
		case "mysqlConf":
			s.redactValues(fields, secretKey.MatchString)
		case "volumeAttributes", "options":
			s.redactValues(fields, func(string) bool { return true })
		case "env", "httpHeaders":
			for _, item := range asList(value) {
				variable, _ := item.(map[string]any)
				s.redactValues(variable, func(key string) bool { return key == "value" })
			}
		case "terminated": // its message may be the end of the log, statements and all
			s.redactValues(fields, func(key string) bool { return key == "message" })
		case "command", "args":
			object[name] = redacted
		default:
			object[name] = s.redactValue(value)
		}
	}
	return object
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

func (s secrets) redactValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return s.redactObject(value)
	case []any:
		for i, item := range value {
			value[i] = s.redactValue(item)
		}
	case string:
		// Before it is encoded, which may quote or fold it.
		return secretSetting.ReplaceAllString(s.strike(value), "${1} "+redacted)
	}
	return value
}

func (s secrets) redactValues(fields map[string]any, isSecret func(key string) bool) {
	for key, value := range fields {
		if fields[key] = s.redactValue(value); isSecret(key) {
			fields[key] = redacted
		}
	}
}

func isHarmlessAnnotation(key string) bool {
	isOurs := strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/")
	// The template holds the sidecars, and a Job's input holds my.cnf.
	return isOurs && key != mysqlcluster.TemplateAnnotation && key != mysqlcluster.InputAnnotation || key == v1alpha1.ClusterIPAnnotation
}

// serverLine is one of the agent's, or of mysqld's error log. The slow log shares their stream.
var serverLine = regexp.MustCompile(`^(time=\S+ level=|\d{4}-\d\d-\d\dT\S+ \d+ \[\w+\] \[MY-\d+\])`)

// logFilter returns what keeps the safe part of a container's log, or nil if none of it is.
func logFilter(cluster *v1alpha1.MysqlCluster, container string) func(string) string {
	keepLines := func(keep func(line string) bool) func(string) string {
		return func(log string) string {
			return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(log)), func(line string) bool { return !keep(line) }), "")
		}
	}
	switch {
	case slices.ContainsFunc(cluster.Spec.PodPolicy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == container }):
		return nil
	case container == "mysql":
		return keepLines(serverLine.MatchString)
	case container == "operator":
		// It logs for every tenant's clusters, in JSON.
		return keepLines(func(line string) bool {
			return !strings.Contains(line, `"namespace":`) || strings.Contains(line, `"namespace":"`+cluster.Namespace+`"`)
		})
	case slices.Contains([]string{"install-agent", "metrics", "haproxy", "guide"}, container):
		return keepLines(func(string) bool { return true })
	}
	return nil
}
