// SPDX-License-Identifier: GPL-2.0-only
#include "probe/hooks.h"

#include <bpf/bpf.h>

#include "base/error.h"
#include "base/vec.h"

/* The kernel's own errno, which it gives where it has no trampolines. */
#define ENOTSUPP 524

#define for_each_program(each, hook)                     \
	for (const char *const *each = (hook)->programs; \
	     each < (hook)->programs + PROGRAMS_MAX && *each; each++)

/* libbpf passes aim() nothing of ours but a number that is fixed for all objects. */
static const struct hooks *loading;

static bool is_moot(const struct hooks *hooks, const struct hook *hook)
{
	return hooks->is_moot && hooks->is_moot(hook);
}

static int aim(struct bpf_program *program, struct bpf_prog_load_opts *options, long)
{
	vec_for_each(hook, loading) {
		for_each_program(name, hook) {
			if (streq(*name, bpf_program__name(program))) {
				options->attach_btf_id = hook->function.id;
				options->attach_btf_obj_fd = hook->function.module;
			}
		}
	}
	return 0;
}

static void find_functions(const struct hooks *hooks)
{
	AUTO_FREE struct kernel_function **functions = xcalloc(hooks->count, sizeof(*functions));

	vec_for_each(hook, hooks)
		functions[hook - hooks->items] = &hook->function;
	functions_find(functions, hooks->count);
	loading = hooks;
	functions_aim(aim);
}

static void choose_programs(struct bpf_object *object, const void *context)
{
	const struct hooks *hooks = context;

	if (hooks->prepare)
		hooks->prepare(object);
	vec_for_each(hook, hooks) {
		bool is_chosen = !hooks->on_trial || hook == hooks->on_trial;

		for_each_program(name, hook) {
			struct bpf_program *program =
				bpf_object__find_program_by_name(object, *name);

			if (is_moot(hooks, hook) ||
			    (bpf_program__type(program) == BPF_PROG_TYPE_TRACING &&
			     !hook->function.id))
				hook->is_unusable = true;
			bpf_program__set_autoload(program, is_chosen && !hook->is_unusable);
		}
	}
}

static int try_each_alone(struct hooks *hooks, struct probe *probe)
{
	vec_for_each(hook, hooks) {
		int err;

		if (hook->is_unusable)
			continue;
		hooks->on_trial = hook;
		err = probe_load(probe);
		probe_unload(probe);
		hooks->on_trial = NULL;
		if (err && hook->flags & ESSENTIAL)
			return err;
		hook->is_unusable |= err != 0;
	}
	return 0;
}

/* One program that the verifier rejects fails its whole object. */
int hooks_load(struct hooks *hooks, struct probe *probe)
{
	find_functions(hooks);
	probe->prepare = choose_programs;
	probe->context = hooks;
	if (!probe_load(probe))
		return 0;
	probe_unload(probe);
	return try_each_alone(hooks, probe) ?: probe_load(probe);
}

static struct bpf_link *attach_program(const struct bpf_program *program, const char *function)
{
	bool is_at_return = streq(bpf_program__section_name(program), "kretprobe");

	if (bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
		return bpf_program__attach_kprobe(program, is_at_return, function);
	if (bpf_program__type(program) == BPF_PROG_TYPE_TRACING)
		return bpf_program__attach_trace(program);
	return bpf_program__attach(program);
}

/* All of its programs or none. */
static int attach(const struct probe *probe, struct hook *hook)
{
	struct bpf_link **link = hook->links;

	for_each_program(name, hook) {
		*link = attach_program(bpf_object__find_program_by_name(probe->object, *name),
				       hook->function.name);
		if (!*link++) {
			int err = -errno;

			while (link > hook->links)
				bpf_link__destroy(*--link);
			return err;
		}
	}
	return 0;
}

static int fail_to_attach(const struct hook *hook, int cause)
{
	return hint(fail_as(-EOPNOTSUPP, "The probe cannot attach to %s().", hook->function.name),
		    "%s",
		    cause == -ENOTSUPP ?
			    "The kernel needs CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS." :
			    "Its module must be loaded, and built with BTF. Set RDMA_PROBE_LOG=1 to see more.");
}

int hooks_attach(const struct hooks *hooks, const struct probe *probe, struct buffer *notes)
{
	vec_for_each(hook, hooks) {
		int err;

		if (is_moot(hooks, hook))
			continue;
		err = hook->is_unusable ? -ENOENT : attach(probe, hook);
		if (err && hook->flags & ESSENTIAL)
			return fail_to_attach(hook, err);
		if (err && !(hook->flags & OPTIONAL))
			buffer_printf(notes,
				      "Note: The probe cannot attach to %s(), and will not show %s.\n",
				      hook->function.name, hook->shows);
	}
	return 0;
}

uint64_t hooks_missed(const struct hooks *hooks, const struct probe *probe)
{
	uint64_t missed = 0;

	vec_for_each(hook, hooks)
		if (hook->flags & UNSKIPPABLE && !hook->is_unusable)
			for_each_program(name, hook)
				missed += probe_skipped(probe_program(probe, *name));
	return missed;
}
