package controllers

import (
	"context"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/pkg/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
)

const (
	upgradingIndex = "upgrading"
	// cacheLag is far more than the cache needs to show an upgrade that has begun.
	cacheLag = 10 * time.Second
)

var errNoSlot = errors.New("too many clusters are upgrading")

// upgradeSlots limits how many clusters upgrade at once. Their statuses say which do, so the limit outlives the operator.
// An upgrade that is stuck keeps its slot, which keeps a bad release from the rest of the fleet.
type upgradeSlots struct {
	cache client.Reader
	limit int

	mutex sync.Mutex
	// taken holds the slots that the cache may not show yet.
	taken map[client.ObjectKey]time.Time
}

func newUpgradeSlots(ctx context.Context, mgr manager.Manager, limit int) (*upgradeSlots, error) {
	err := addIndex(ctx, mgr.GetFieldIndexer(), &v1alpha1.MysqlCluster{}, upgradingIndex, func(object *v1alpha1.MysqlCluster) []string {
		return []string{strconv.FormatBool(upgrade.InProgress(object))}
	})
	return &upgradeSlots{cache: mgr.GetClient(), limit: limit, taken: map[client.ObjectKey]time.Time{}}, err
}

// check returns errNoSlot unless this cluster could begin an upgrade.
func (s *upgradeSlots) check(ctx context.Context, cluster client.ObjectKey) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.checkLocked(ctx, cluster)
}

// take is like check, and also reserves the slot.
func (s *upgradeSlots) take(ctx context.Context, cluster client.ObjectKey) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.checkLocked(ctx, cluster)
	if err == nil {
		s.taken[cluster] = time.Now()
	}
	return err
}

func (s *upgradeSlots) checkLocked(ctx context.Context, cluster client.ObjectKey) error {
	var upgrading v1alpha1.MysqlClusterList
	if err := s.cache.List(ctx, &upgrading, client.MatchingFields{upgradingIndex: "true"}); err != nil {
		return errors.Wrap(err, "listing the clusters that are upgrading")
	}
	maps.DeleteFunc(s.taken, func(_ client.ObjectKey, since time.Time) bool { return time.Since(since) > cacheLag })
	others := maps.Clone(s.taken)
	for i := range upgrading.Items {
		others[client.ObjectKeyFromObject(&upgrading.Items[i])] = time.Time{}
	}
	delete(others, cluster)
	if len(others) >= s.limit {
		return errNoSlot
	}
	return nil
}
