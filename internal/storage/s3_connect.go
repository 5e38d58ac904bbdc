package storage

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// NewS3 returns the store at a place in a bucket. It does not contact the server.
func NewS3(location protocol.S3, credentials Credentials) (Store, error) {
	endpoint, err := parseEndpoint(location.Endpoint)
	if err != nil {
		return nil, err
	}
	if err := s3utils.CheckValidBucketName(location.Bucket); err != nil {
		return nil, errors.Wrapf(err, "the bucket %q", location.Bucket)
	}
	prefix := strings.Trim(location.Prefix, "/")
	if err := checkDirectory(prefix); err != nil {
		return nil, errors.Wrap(err, "the prefix")
	}
	signer, err := credentials.signer(location.WorkloadIdentity)
	if err != nil {
		return nil, err
	}
	roots, err := credentials.roots()
	if err != nil {
		return nil, err
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:        signer,
		Secure:       endpoint.Scheme == "https",
		Region:       location.Region,
		BucketLookup: addressing(location, endpoint),
		MaxRetries:   3,
		// A call is ended by its watchdog. These deadlines only end a dial that has outlived its call.
		Transport: watchedTransport{&http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			DialContext:         (&net.Dialer{Timeout: 2 * idleTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * idleTimeout,
			MaxIdleConnsPerHost: parallelDeletes,
			IdleConnTimeout:     50 * time.Second,
			DisableCompression:  true,
		}},
	})
	if err != nil {
		return nil, errors.Wrap(err, "the storage's endpoint")
	}
	return &s3Store{
		client: client, host: endpoint.Host, bucket: location.Bucket, prefix: withSlash(prefix),
		idleTimeout: idleTimeout, maxListed: maxListed, maxSinglePut: maxSinglePut,
	}, nil
}

// parseEndpoint quotes nothing, since a URL may hold a password.
func parseEndpoint(text string) (*url.URL, error) {
	text = cmp.Or(text, "s3.amazonaws.com")
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	endpoint, err := url.Parse(text)
	if err != nil || (endpoint.Scheme != "https" && endpoint.Scheme != "http") || endpoint.Hostname() == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" || endpoint.RawQuery != "" || endpoint.Fragment != "" {
		return nil, errors.New("the storage's endpoint must be like https://host or http://host:port, with no user, bucket or path")
	}
	return endpoint, nil
}

// addressing puts the bucket in the host's name where that can work, as AWS's own clients do.
func addressing(location protocol.S3, endpoint *url.URL) minio.BucketLookupType {
	noHostName := location.Bucket != strings.ToLower(location.Bucket) || strings.ContainsAny(location.Bucket, "_:")
	// A wildcard certificate covers one label.
	noCertificate := endpoint.Scheme == "https" && strings.Contains(location.Bucket, ".")
	if location.ForcePathStyle || noHostName || noCertificate || net.ParseIP(endpoint.Hostname()) != nil {
		return minio.BucketLookupPath
	}
	return minio.BucketLookupDNS
}

func withSlash(dir string) string {
	if dir == "" {
		return ""
	}
	return dir + "/"
}
