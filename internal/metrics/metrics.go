// Package metrics defines the Prometheus metrics that Risso adds. [Clusters] is the operator's collector, and
// [Member] is each agent's. Dashboards and alerts depend on the names and labels, so those are part of the API.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// The labels that identify a cluster. The plain label "cluster" is avoided, because by custom it names the Kubernetes
// cluster.
const namespaceLabel, clusterLabel = "namespace", "mysql_cluster"

// family holds the descriptions of one collector's metrics, which all start with the same labels.
type family struct {
	labels       []string
	descriptions []*prometheus.Desc
}

func (f *family) add(name, help string, labels ...string) *prometheus.Desc {
	description := prometheus.NewDesc(name, help, append(append([]string{}, f.labels...), labels...), nil)
	f.descriptions = append(f.descriptions, description)
	return description
}

// Describe implements a part of prometheus.Collector.
func (f *family) Describe(to chan<- *prometheus.Desc) {
	for _, description := range f.descriptions {
		to <- description
	}
}

// series writes the metrics of one cluster or member.
type series struct {
	to     chan<- prometheus.Metric
	labels []string
}

func (s series) write(kind prometheus.ValueType, description *prometheus.Desc, value float64, labels ...string) {
	metric, err := prometheus.NewConstMetric(description, kind, value, append(append([]string{}, s.labels...), labels...)...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(description, err)
	}
	s.to <- metric
}

func (s series) gauge(description *prometheus.Desc, value float64, labels ...string) {
	s.write(prometheus.GaugeValue, description, value, labels...)
}

func (s series) flag(description *prometheus.Desc, isSet bool, labels ...string) {
	value := 0.0
	if isSet {
		value = 1
	}
	s.gauge(description, value, labels...)
}

// timestamp writes a time in Unix seconds. It writes nothing for the zero time.
func (s series) timestamp(description *prometheus.Desc, moment time.Time, labels ...string) {
	if !moment.IsZero() {
		s.gauge(description, float64(moment.Unix()), labels...)
	}
}
