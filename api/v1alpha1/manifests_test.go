package v1alpha1_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
)

var (
	yamlBlock         = regexp.MustCompile("(?ms)^ *```ya?ml\\b.*?\n(.*?)^ *```")
	documentSeparator = regexp.MustCompile(`(?m)^ *---\s`)
)

func testSamples(t *testing.T, api client.Client) {
	for _, file := range glob(t, "../../config/samples/mysql_*.yaml") {
		text := readFile(t, file)
		if documentSeparator.MatchString(text) {
			t.Errorf("%s must be one List: with CR-only line endings, kubectl silently drops every document but the first", file)
		}
		for _, object := range objectsIn(t, file, text) {
			checkAccepted(t, api, file, object)
		}
	}
}

// testDocs takes a block with a spec and no apiVersion for a part of a MysqlCluster, unless it names another kind.
func testDocs(t *testing.T, api client.Client) {
	var manifests, fragments int
	for _, file := range slices.Concat(glob(t, "../../docs/*.md"), glob(t, "../../docs/*/*.md"), glob(t, "../../README.md")) {
		text := readFile(t, file)
		for _, block := range yamlBlock.FindAllStringSubmatchIndex(text, -1) {
			place := fmt.Sprintf("%s:%d", file, 1+strings.Count(text[:block[0]], "\n"))
			for _, object := range objectsIn(t, place, text[block[2]:block[3]]) {
				switch {
				case strings.HasPrefix(object.GetAPIVersion(), v1alpha1.GroupVersion.Group),
					object.GetAPIVersion() != "" && strings.HasPrefix(object.GetKind(), "Mysql"):
					manifests++
					checkAccepted(t, api, place, object)
				case object.GetAPIVersion() == "" && object.Object["spec"] != nil:
					fragments++
					checkAccepted(t, api, place, completed(object))
				}
			}
		}
	}
	if manifests == 0 || fragments == 0 {
		t.Errorf("found %d manifests and %d fragments, and the docs have both", manifests, fragments)
	}
}

// completed gives a fragment what it lacks of a minimal MysqlCluster.
func completed(fragment *unstructured.Unstructured) *unstructured.Unstructured {
	fragment.SetAPIVersion(v1alpha1.GroupVersion.String())
	if fragment.GetKind() == "" {
		fragment.SetKind("MysqlCluster")
	}
	if fragment.GetName() == "" {
		fragment.SetName("fragment")
	}
	return fragment
}

// objectsIn returns each document that is a mapping, with the items of a List in its place.
func objectsIn(t *testing.T, place, text string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for _, document := range documentSeparator.Split(text, -1) {
		var content any
		if err := yaml.UnmarshalStrict([]byte(document), &content); err != nil {
			t.Errorf("%s: %v", place, err)
		}
		fields, isMapping := content.(map[string]any)
		if !isMapping {
			continue
		}
		object := &unstructured.Unstructured{Object: fields}
		if !object.IsList() {
			objects = append(objects, object)
			continue
		}
		list, err := object.ToList()
		must(t, err)
		for _, item := range list.Items {
			objects = append(objects, &item)
		}
	}
	return objects
}

func checkAccepted(t *testing.T, api client.Client, place string, object *unstructured.Unstructured) {
	t.Helper()
	object.SetNamespace("default")
	what := fmt.Sprintf("%s: %s %s", place, object.GetKind(), object.GetName())
	checkRefusal(t, what, api.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")), "")
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

func readFile(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	return string(text)
}
