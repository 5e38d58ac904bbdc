package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

// checkPools renders each pool's option files, and applies the members' rules to it. members is their subject.
func checkPools(members subject, membersConfig render.Config) (configs map[string]render.Config, problems []string) {
	configs = map[string]render.Config{}
	known := objectionsTo(members)
	for _, pool := range members.top.Pools {
		if pool.Spec == nil {
			continue
		}
		field, view := topology.PoolField(pool.Name), members.cluster.AsPool(*pool.Spec)
		add := func(problem string) {
			problems = append(problems, strings.ReplaceAll(problem, "spec.mysqlOpts", field))
		}
		config, err := render.OptionFiles(view)
		if err != nil {
			add(err.Error())
			continue
		}
		if variable, needed := config.ConflictWith(membersConfig.InitCnf); variable != "" {
			add(render.ConfKey(variable) + ": must be " + needed + ", as on the members that the pool is cloned from")
		}
		configs[pool.Name] = config
		if config.Hash() == pool.Applied.ConfigHash && sameResources(view, pool) {
			continue // a LimitRange that came later must not stop the cluster
		}
		for _, o := range objectionsTo(subject{cluster: view, top: members.top, wanted: mycnf.Read(config.MyCnf), firstRules: members.firstRules}) {
			if !slices.ContainsFunc(known, func(other objection) bool { return other.id() == o.id() }) {
				add(o.String())
			}
		}
	}
	return configs, problems
}

func sameResources(view *observed.Cluster, pool topology.Pool) bool {
	containers := pool.Applied.Pod.Spec.Containers
	return len(containers) > 0 && equality.Semantic.DeepEqual(containers[0].Resources, view.Spec.MysqlOpts.Resources)
}

func objectionsTo(s subject) (all []objection) {
	for _, rule := range newerRules {
		all = append(all, rule.objects(s)...)
	}
	return all
}
