package versionservice

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/version"
)

const (
	callTimeout  = 10 * time.Second
	maxRedirects = 3
)

var errRedirect = errors.Errorf("it redirects to another scheme, or more than %d times", maxRedirects)

// Client asks version services what they offer. It is safe for concurrent use.
type Client struct{ http http.Client }

// NewClient returns a client that honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
func NewClient() *Client {
	return &Client{http.Client{
		// Calls are hours apart, so a connection is not worth keeping.
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: checkRedirect,
	}}
}

// Offers returns the offers for each component, from the newest release of that component's product. A request names
// only the product, and says nothing about the cluster. After an error, the map still holds the offers that were
// fetched before it.
func (c *Client) Offers(ctx context.Context, endpoint string, components []string) (map[string][]version.Offer, error) {
	service, err := parseEndpoint(endpoint)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	offers := map[string][]version.Offer{}
	for _, product := range []string{psOperator, pxcOperator} {
		wanted := slices.DeleteFunc(slices.Clone(components), func(component string) bool { return productOf[component] != product })
		if len(wanted) == 0 {
			continue
		}
		newest, err := c.newestMatrix(ctx, service, product)
		if err != nil {
			return offers, errors.Wrapf(err, "asking %s for %s", service, product)
		}
		for _, component := range wanted {
			offers[component] = newest.offers(component)
		}
	}
	for _, component := range components {
		if err := checkComponent(component); err != nil {
			return offers, err
		}
	}
	return offers, nil
}

func checkComponent(component string) error {
	if productOf[component] == "" {
		return errors.Errorf("%.40q is not one of the components %s", component, strings.Join(Components(), ", "))
	}
	return nil
}

func (c *Client) newestMatrix(ctx context.Context, service serviceURL, product string) (matrix, error) {
	body, err := c.get(ctx, service, product)
	if err != nil {
		return nil, err
	}
	var answer reply
	switch err := json.Unmarshal(body, &answer); {
	case err != nil && strings.HasPrefix(http.DetectContentType(body), "text/html"):
		return nil, errors.New("the reply is HTML, not JSON: check the endpoint, and any proxy on the way")
	case err != nil && !json.Valid(body):
		return nil, errors.New("the reply is not JSON")
	case err != nil || answer.Versions == nil:
		return nil, errors.New("the reply is not a list of versions")
	}
	releases := answer.releasesOf(product)
	if len(releases) == 0 {
		return nil, errors.New("it lists no release of that product")
	}
	return slices.MaxFunc(releases, func(a, b release) int { return version.CompareText(a.Operator, b.Operator) }).Matrix, nil
}

func (c *Client) get(ctx context.Context, service serviceURL, product string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, service.forProduct(product), nil)
	if err != nil {
		return nil, explain(ctx, service, err)
	}
	request.Header.Set("Accept", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, explain(ctx, service, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, statusError(service, response.StatusCode, body)
	case err != nil:
		return nil, errors.Wrap(explain(ctx, service, err), "reading the reply")
	case len(body) > maxSize:
		return nil, errors.Errorf("the reply is larger than %d MiB", maxSize>>20)
	}
	return body, nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects || next.URL.Scheme != earlier[0].URL.Scheme {
		return errRedirect
	}
	next.Header.Del("Referer") // It would pass on the endpoint's query, which may hold a secret.
	return nil
}

// statusError describes a response other than 200. It quotes the server's message only if that cannot echo a secret.
func statusError(service serviceURL, status int, body []byte) error {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	var reason errorReply
	if json.Unmarshal(body, &reason) == nil && reason.Code != 0 && reason.Message != "" && !service.hasSecret() {
		return errors.Errorf("%s: %.120q", text, reason.Message)
	}
	return errors.New(text)
}

// explain describes an error of net/http without the URL that it quotes, which may hold a secret.
func explain(ctx context.Context, service serviceURL, err error) error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	var network *net.OpError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errors.Wrap(ctx.Err(), "no answer in time")
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errRedirect), errors.As(err, &network), errors.As(err, &certificate):
		return err
	case service.hasSecret():
		return errors.New("the connection broke, or the reply is not valid HTTP")
	}
	return errors.Errorf("%.200s", err.Error())
}
