package pki

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	names = []string{"db-mysql", "db-leader"}
)

// issuer plays the operator's part: it stores a CA and a bundle.
type issuer struct {
	authority Authority
	bundle    Bundle
}

func (i *issuer) renew(t *testing.T, now time.Time, names []string) (next time.Time) {
	t.Helper()
	authority, err := RenewAuthority(i.authority.Certificate, i.authority.Key, "db", now)
	if err != nil {
		t.Fatal(err)
	}
	i.authority = *authority
	i.bundle, next, err = authority.Renew(i.bundle, names, now)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func trusts(truster, holder Bundle, now time.Time) bool {
	holder.Authorities = truster.Authorities
	_, err := holder.Verify(now)
	return err == nil
}

func TestRenewingOnlyWhenAskedNeverBreaksTrust(t *testing.T) {
	var i issuer
	now := i.renew(t, start, names)
	authorities := map[string]bool{}
	for wakes := 0; now.Before(start.AddDate(20, 0, 0)); wakes++ {
		before := i.bundle
		next := i.renew(t, now, names)
		if !next.After(now) || wakes > 50 {
			t.Fatalf("wake %d at %v asks for the next at %v", wakes, now, next)
		}
		// Members load a change at different moments.
		if !trusts(before, i.bundle, now) || !trusts(i.bundle, before, now) || !trusts(i.bundle, i.bundle, next) {
			t.Fatalf("trust breaks at %v", now)
		}
		after := i.bundle
		i.renew(t, next.Add(-time.Second), names)
		if !bytes.Equal(after.Certificate, i.bundle.Certificate) || !bytes.Equal(after.Authorities, i.bundle.Authorities) {
			t.Fatalf("the bundle changes before %v", next)
		}
		authorities[string(i.authority.Certificate)] = true
		now = next
	}
	if trusted := len(parseCertificates(i.bundle.Authorities)); len(authorities) < 3 || trusted > 2 {
		t.Errorf("there were %d CAs, and %d are still trusted", len(authorities), trusted)
	}
}

func TestDamageIsRepaired(t *testing.T) {
	for name, tc := range map[string]struct {
		damage func(*issuer)
		later  time.Duration
		names  []string
	}{
		"a broken key":       {func(i *issuer) { i.bundle.Key = []byte("x") }, 0, names},
		"a broken CA":        {func(i *issuer) { i.authority.Key, i.bundle.Authorities = nil, nil }, 0, names},
		"new names":          {func(*issuer) {}, 0, []string{"db-mysql", "db-proxy"}},
		"everything ran out": {func(*issuer) {}, 2 * authorityLifetime, names},
	} {
		var i issuer
		i.renew(t, start, names)
		tc.damage(&i)
		now := start.Add(tc.later)
		i.renew(t, now, tc.names)
		_, err := parseCertificates(i.bundle.Certificate)[0].Verify(x509.VerifyOptions{
			Roots: pool(parseCertificates(i.bundle.Authorities)), CurrentTime: now, DNSName: tc.names[1],
			KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		})
		if err != nil || !trusts(i.bundle, i.bundle, now) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestVerify(t *testing.T) {
	issue := func(name string, isCA bool, parent *Bundle, usage ...x509.ExtKeyUsage) Bundle {
		var issuer *Authority
		var err error
		if parent != nil {
			issuer, err = parseAuthority(parent.Certificate, parent.Key)
			if err != nil {
				t.Fatal(err)
			}
		}
		bundle, err := sign(&x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: isCA, ExtKeyUsage: usage}, issuer, start, day)
		if err != nil {
			t.Fatal(err)
		}
		return bundle
	}
	root := issue("root", true, nil)
	middle := issue("middle", true, &root)
	leaf, client := issue("leaf", false, &middle), issue("client", false, &root, x509.ExtKeyUsageClientAuth)
	chain := Bundle{slices.Concat(leaf.Certificate, middle.Certificate), leaf.Key, root.Certificate}
	for _, tc := range []struct {
		bundle Bundle
		after  time.Duration
		want   string
	}{
		{chain, 0, ""},
		{chain, 2 * day, "valid only from"},
		{chain, -day, "not valid until"},
		{Bundle{leaf.Certificate, leaf.Key, root.Certificate}, 0, "does not lead to"},
		{Bundle{chain.Certificate, root.Key, root.Certificate}, 0, "not a pair"},
		{Bundle{chain.Certificate, leaf.Key, []byte("text")}, 0, "not a PEM"},
		{Bundle{client.Certificate, client.Key, root.Certificate}, 0, "not fit for a server"},
	} {
		if _, err := tc.bundle.Verify(start.Add(tc.after)); (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}
