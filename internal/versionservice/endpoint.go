package versionservice

import (
	"net/url"
	"strings"

	"github.com/pkg/errors"
)

const maxEndpoint = 2048

// serviceURL is a parsed endpoint. Its path is what comes before /versions/v1.
type serviceURL struct{ base url.URL }

// CheckEndpoint returns an error if an endpoint cannot be used. The error does not quote the endpoint, which may hold
// a secret.
func CheckEndpoint(endpoint string) error {
	_, err := parseEndpoint(endpoint)
	return err
}

func parseEndpoint(endpoint string) (serviceURL, error) {
	base, err := url.Parse(endpoint)
	if err != nil || len(endpoint) > maxEndpoint || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return serviceURL{}, errors.New("the version service's endpoint must be an http or https URL, such as https://versions.example.com")
	}
	// Manifests that were written for Percona's older operators end the endpoint in /versions.
	prefix := func(path string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(path, "/"), "/versions/v1"), "/versions")
	}
	base.Path, base.RawPath = prefix(base.Path), prefix(base.RawPath)
	return serviceURL{*base}, nil
}

func (u serviceURL) forProduct(product string) string {
	return u.base.JoinPath(apiPath, product).String()
}

// String leaves out every part that could be a secret.
func (u serviceURL) String() string { return u.base.Scheme + "://" + u.base.Host }

// hasSecret reports whether the URL has a user or a query. If so, errors must not quote the server's response,
// because that may echo the request.
func (u serviceURL) hasSecret() bool { return u.base.User != nil || u.base.RawQuery != "" }
