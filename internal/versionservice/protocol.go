// Package versionservice implements the protocol of Percona's version service, which lists the images that a cluster
// may upgrade to. Package version chooses among them.
//
// The operator's version check uses [Client] (client.go, endpoint.go). The version-service subcommand is a server for
// the same protocol (command.go, handler.go), whose content is a catalogue file that you maintain (catalogue.go,
// catalogue_file.go). protocol.go has the messages that both share.
//
// The service is organized by product, which is one of Percona's operators. Each release of a product has a matrix,
// which lists the images of each component, such as mysql or haproxy, by version.
package versionservice

import (
	"maps"
	"slices"

	"risso.dev/mysql-operator/internal/version"
)

const (
	apiPath = "/versions/v1/"
	// maxSize bounds a reply and a catalogue. The largest real reply is about 100 KiB.
	maxSize = 4 << 20

	psOperator  = "ps-operator"
	pxcOperator = "pxc-operator"
)

// productOf maps each component to the product that lists it. It leaves out the component pxc, whose images are
// Galera builds.
var productOf = map[string]string{
	"mysql":        psOperator,
	"haproxy":      psOperator,
	"pmm":          psOperator,
	"backup":       psOperator,
	"router":       psOperator,
	"orchestrator": psOperator,
	"toolkit":      psOperator,
	"binlogServer": psOperator,
	"proxysql":     pxcOperator,
	"logCollector": pxcOperator,
}

// Components returns the names of the components that can be asked for, sorted.
func Components() []string { return slices.Sorted(maps.Keys(productOf)) }

// reply is the body of a successful response.
type reply struct {
	Versions []release `json:"versions" yaml:"versions"`
}

// release lists the images that go with one release of one of Percona's operators.
type release struct {
	Product  string `json:"product" yaml:"product"`
	Operator string `json:"operator" yaml:"operator"`
	Matrix   matrix `json:"matrix" yaml:"matrix"`
}

// matrix holds entries by component, and then by version.
type matrix map[string]map[string]entry

type entry struct {
	ImagePath      string `json:"imagePath" yaml:"imagePath"`
	ImageHash      string `json:"imageHash" yaml:"imageHash"`
	ImageHashArm64 string `json:"imageHashArm64" yaml:"imageHashArm64"`
	Status         string `json:"status" yaml:"status"`
	Critical       bool   `json:"critical" yaml:"critical"`
}

// errorReply is the body of a failed response. Its code is a gRPC status code.
type errorReply struct {
	Code    int        `json:"code"`
	Message string     `json:"message"`
	Details []struct{} `json:"details"`
}

func (m matrix) offers(component string) []version.Offer {
	var offers []version.Offer
	for _, key := range slices.Sorted(maps.Keys(m[component])) {
		entry := m[component][key]
		offers = append(offers, version.Offer{Version: key, Image: entry.ImagePath, Status: entry.Status})
	}
	return offers
}

// releasesOf returns a product's releases. The result is never nil, which JSON would encode as null.
func (r reply) releasesOf(product string) []release {
	return slices.DeleteFunc(append([]release{}, r.Versions...), func(r release) bool { return r.Product != product })
}
