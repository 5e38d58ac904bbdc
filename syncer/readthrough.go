package syncer

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readThrough is a client that asks the API server for an object that is not in the cache.
// The cache holds only labelled objects, so a miss may be someone else's object, or one that was just created.
type readThrough struct {
	client.Client
	live client.Reader
}

func (r readThrough) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := r.Client.Get(ctx, key, object, options...); !apierrors.IsNotFound(err) {
		return err
	}
	return r.live.Get(ctx, key, object, options...)
}
