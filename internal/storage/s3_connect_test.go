package storage

import (
	"net"
	"net/url"
	"testing"

	"github.com/minio/minio-go/v7"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestAddressing(t *testing.T) {
	for _, test := range []struct {
		location protocol.S3
		want     minio.BucketLookupType
	}{
		{protocol.S3{Bucket: "plain"}, minio.BucketLookupDNS},
		{protocol.S3{Bucket: "plain", Endpoint: "s3.test"}, minio.BucketLookupDNS},
		{protocol.S3{Bucket: "plain", Endpoint: "s3.test", ForcePathStyle: true}, minio.BucketLookupPath},
		{protocol.S3{Bucket: "plain", Endpoint: "http://[::1]:9000"}, minio.BucketLookupPath},
		{protocol.S3{Bucket: "with.dot", Endpoint: "s3.test"}, minio.BucketLookupPath},
		{protocol.S3{Bucket: "with.dot", Endpoint: "http://s3.test"}, minio.BucketLookupDNS},
		{protocol.S3{Bucket: "Capital", Endpoint: "s3.test"}, minio.BucketLookupPath},
	} {
		endpoint, err := parseEndpoint(test.location.Endpoint)
		if err != nil {
			t.Fatal(err)
		}
		if got := addressing(test.location, endpoint); got != test.want {
			t.Errorf("%+v: got %v, want %v", test.location, got, test.want)
		}
	}
}

func TestFailedLookups(t *testing.T) {
	for want, lookup := range map[string]*net.DNSError{
		"there is no host s3.test: check the endpoint":                          {Name: "s3.test", IsNotFound: true},
		"there is no host b.s3.test: check the endpoint, or set forcePathStyle": {Name: "b.s3.test", IsNotFound: true},
		"looking up s3.test fails: check the cluster's DNS":                     {Name: "s3.test", Err: "read udp 127.0.0.1:41234: i/o timeout"},
	} {
		if got := describeConnection(&url.Error{Err: &net.OpError{Op: "dial", Err: lookup}}, "s3.test:9000"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
