package versionservice

import (
	"net/url"
	"strings"

	"github.com/pkg/errors"
)

const maxEndpoint = 2048

// serviceURL is an endpoint, with its path cut down to the prefix of the API.
type serviceURL struct{ base url.URL }

// CheckEndpoint says why an endpoint cannot be used, without quoting it: it may hold a secret.
func CheckEndpoint(endpoint string) error {
	_, err := parseEndpoint(endpoint)
	return err
}

func parseEndpoint(endpoint string) (serviceURL, error) {
	base, err := url.Parse(endpoint)
	if err != nil || len(endpoint) > maxEndpoint || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return serviceURL{}, errors.New("the version service's endpoint must be an http or https URL, such as https://versions.example.com")
	}
	// Manifests written for Percona's older operators end it in /versions.
	prefix := func(path string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(path, "/"), "/versions/v1"), "/versions")
	}
	base.Path, base.RawPath = prefix(base.Path), prefix(base.RawPath)
	return serviceURL{*base}, nil
}

func (a serviceURL) forProduct(product string) string {
	return a.base.JoinPath(apiPath, product).String()
}

// String leaves out every part that could be a secret.
func (a serviceURL) String() string { return a.base.Scheme + "://" + a.base.Host }

// hasSecret tells when the server's own words must not be repeated, because they may echo the request.
func (a serviceURL) hasSecret() bool { return a.base.User != nil || a.base.RawQuery != "" }
