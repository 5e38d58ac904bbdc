package harness

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Metrics is one scrape, in Prometheus' text format.
type Metrics string

// Scrape reads /metrics at this address, through no proxy.
func Scrape(host string, port int) (Metrics, error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, strconv.Itoa(port))+"/metrics", nil)
	if err != nil {
		return "", errors.WithStack(err)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.Errorf("%s: %s", response.Status, text)
	}
	return Metrics(text), errors.WithStack(err)
}

// Value returns that of the first series of this name that has these labels, each written as name="value".
func (m Metrics) Value(name string, labels ...string) (float64, error) {
	for line := range strings.Lines(string(m)) {
		matches := strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")
		for _, label := range labels {
			matches = matches && strings.Contains(line, label)
		}
		if matches {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			return value, errors.WithStack(err)
		}
	}
	return 0, errors.Errorf("there is no %s%v", name, labels)
}

// AwaitMetric waits until a series at this address is within these bounds.
func AwaitMetric(t *testing.T, host string, port int, least, most float64, name string, labels ...string) {
	t.Helper()
	Await(t, StartTime, fmt.Sprintf("%s%v to be from %g to %g", name, labels, least, most), func() error {
		metrics, err := Scrape(host, port)
		if err != nil {
			return err
		}
		value, err := metrics.Value(name, labels...)
		if err == nil && (value < least || value > most) {
			err = errors.Errorf("it is %g", value)
		}
		return err
	})
}

// AwaitOperatorMetric is AwaitMetric for one of the operator's series about this cluster.
func (c *Cluster) AwaitOperatorMetric(t *testing.T, least, most float64, name string, labels ...string) {
	t.Helper()
	var pods corev1.PodList
	Must(t, c.API.List(t.Context(), &pods, client.InNamespace(OperatorNamespace), client.MatchingFields{"status.phase": "Running"}))
	AwaitMetric(t, pods.Items[0].Status.PodIP, 8080, least, most, name, append(labels, `namespace="`+c.Name+`"`, `mysql_cluster="`+string(c.Names)+`"`)...)
}
