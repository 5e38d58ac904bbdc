package v1alpha1_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// frozen holds objects as earlier releases stored them. Users have such objects, so these files are never edited,
// whatever the types become. At each release, add a file that sets the fields which that release brings.
const frozen = "testdata/stored/*.json"

func TestStoredObjectsStayReadable(t *testing.T) {
	api := startAPIServer(t)
	must(t, api.Create(t.Context(), parseObject(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}`)))
	for _, file := range glob(t, frozen) {
		text := readFile(t, file)
		t.Run(filepath.Base(file)+" in Go", func(t *testing.T) { checkTypesKeep(t, api, text) })
		t.Run(filepath.Base(file)+" in the API server", func(t *testing.T) { checkServerKeeps(t, api, text) })
	}
}

// A cluster's spec decodes itself and is never strict, so there only the round trip shows a loss.
func checkTypesKeep(t *testing.T, api client.Client, text string) {
	decoder := serializer.NewCodecFactory(api.Scheme(), serializer.EnableStrict).UniversalDeserializer()
	typed, _, err := decoder.Decode([]byte(text), nil, nil)
	must(t, err)
	again, err := json.Marshal(typed)
	must(t, err)
	checkKept(t, "", parseObject(t, text).Object, parseObject(t, string(again)).Object)
}

func checkServerKeeps(t *testing.T, api client.Client, text string) {
	want := parseObject(t, text)
	for _, assigned := range []string{"uid", "resourceVersion", "generation", "creationTimestamp"} {
		unstructured.RemoveNestedField(want.Object, "metadata", assigned)
	}
	stored, strict := want.DeepCopy(), client.FieldValidation("Strict")
	must(t, api.Create(t.Context(), stored, strict))
	stored.Object["status"] = want.DeepCopy().Object["status"]
	must(t, api.Status().Update(t.Context(), stored, strict))
	checkKept(t, "", want.Object, stored.Object)
}

// checkKept allows fields that want lacks, since a later release may add one with a default.
func checkKept(t *testing.T, path string, want, got any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		if !ok {
			t.Errorf("%s is %v, want %v", path, got, want)
			return
		}
		for name, value := range want {
			checkKept(t, path+"."+name, value, fields[name])
		}
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			t.Errorf("%s is %v, want %v", path, got, want)
			return
		}
		for i, item := range want {
			checkKept(t, fmt.Sprintf("%s[%d]", path, i), item, items[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func parseObject(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	must(t, object.UnmarshalJSON([]byte(text)))
	return object
}
