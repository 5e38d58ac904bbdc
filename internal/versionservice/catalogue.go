package versionservice

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/errors"
	"go.yaml.in/yaml/v3" // Unlike Kubernetes' YAML library, it does not turn the key 2.10 into 2.1.

	"risso.dev/mysql-operator/internal/version"
)

const (
	// shortRelease is the product release under which a catalogue in the short form is served.
	shortRelease = "1.0.0"
	shortHint    = "expected COMPONENT: {VERSION: {imagePath: IMAGE, status: STATUS}}"
)

// parseCatalogue reads a catalogue in YAML or JSON. It is either a saved reply of a version service, or in the short
// form, which is a bare matrix.
func parseCatalogue(text []byte) (reply, error) {
	if json.Valid(text) { // Some JSON encoders escape a slash, and the YAML library rejects that escape.
		text = []byte(strings.NewReplacer(`\\`, `\\`, `\/`, `/`).Replace(string(text)))
	}
	var top map[string]yaml.Node
	if err := decode(text, &top, false); err != nil {
		return reply{}, errors.Wrap(err, "it is not a YAML or JSON mapping")
	}
	parse := parseShort
	if _, isReply := top["versions"]; isReply {
		if len(top) > 1 {
			return reply{}, errors.New("it has other keys beside versions: use either the reply's form or the short one")
		}
		parse = parseReply
	}
	catalogue, err := parse(text)
	if err != nil {
		return reply{}, err
	}
	for _, release := range catalogue.Versions {
		for component := range productOf {
			if len(release.Matrix[component]) > 0 {
				return catalogue, nil
			}
		}
	}
	return reply{}, errors.New("it lists no image")
}

// parseReply ignores unknown fields and components, so that a saved reply of a newer service still works.
func parseReply(text []byte) (reply, error) {
	var catalogue reply
	if err := decode(text, &catalogue, false); err != nil {
		return reply{}, errors.Wrap(err, "expected versions: [{product, operator, matrix}]")
	}
	for i, release := range catalogue.Versions {
		if release.Product == "" || release.Operator == "" || release.Matrix == nil {
			return reply{}, errors.Errorf("versions[%d] needs a product, an operator and a matrix", i)
		}
		if err := checkMatrix(release.Matrix); err != nil {
			return reply{}, errors.Wrapf(err, "versions[%d].matrix", i)
		}
	}
	return catalogue, nil
}

// parseShort reads a bare matrix, and files each component under its product. It rejects unknown fields and
// components.
func parseShort(text []byte) (reply, error) {
	var all matrix
	if err := decode(text, &all, true); err != nil {
		return reply{}, errors.Wrap(err, shortHint)
	}
	byProduct := map[string]matrix{psOperator: {}, pxcOperator: {}}
	for _, component := range slices.Sorted(maps.Keys(all)) {
		if err := checkComponent(component); err != nil {
			return reply{}, err
		}
		for key, entry := range all[component] {
			entry.Status = cmp.Or(strings.ToLower(entry.Status), version.StatusAvailable)
			all[component][key] = entry
		}
		byProduct[productOf[component]][component] = all[component]
	}
	return reply{[]release{
		{psOperator, shortRelease, byProduct[psOperator]},
		{pxcOperator, shortRelease, byProduct[pxcOperator]},
	}}, checkMatrix(all)
}

// checkMatrix rejects the entries that a client would silently ignore, so that a typo is noticed.
func checkMatrix(m matrix) error {
	for _, component := range Components() {
		for _, offer := range m.offers(component) {
			err := offer.Check()
			if err == nil && component == "mysql" {
				_, err = version.Parse(offer.Version)
			}
			if err != nil {
				return errors.Wrapf(err, "%s %.40q", component, offer.Version)
			}
		}
	}
	return nil
}

// decode reads the first YAML document of text, and fails if a later one has any content.
func decode[Value map[string]yaml.Node | reply | matrix](text []byte, value *Value, strict bool) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(strict)
	err := decoder.Decode(value)
	var mismatches *yaml.TypeError
	if errors.As(err, &mismatches) {
		return errors.Errorf("%.200s", mismatches.Errors[0])
	}
	for err == nil {
		var further map[string]yaml.Node
		err = decoder.Decode(&further)
		if len(further) > 0 {
			return errors.New("it holds several documents: merge them")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
