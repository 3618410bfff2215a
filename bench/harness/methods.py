"""The ways to build a new release with a profile: Stalemate and the peers that use llc."""

from collections.abc import Callable
from pathlib import Path

from . import branch_stacks, perf, profiles
from .build import Binary, Codegen, build
from .context import Context
from .program import Program

Method = Callable[[Context, Program, Path], Binary]
MATCH_INFER = "-basic-block-section-match-infer"


def no_profile(ctx: Context, new: Program) -> Binary:
    return build(ctx, new)


def clusters(ctx: Context, new: Program, old: Program) -> Binary:
    """Stock Propeller. It is fresh when `old` is `new`."""
    return build(ctx, new, Codegen(profile=profiles.clusters_only(ctx, old)),
                 profiles.call_graph(ctx, old))


def match_infer(ctx: Context, new: Program, profile: Path,
                call_graph: Path | None = None) -> Binary:
    return build(ctx, new, Codegen(profile=profile, flags=(MATCH_INFER,)), call_graph)


def llvm_pass(ctx: Context, new: Program, old: Program) -> Binary:
    return match_infer(ctx, new, profiles.with_hashes(ctx, old), profiles.call_graph(ctx, old))


def stalemate(ctx: Context, new: Program, profile: Path, *flags: str,
              address_map: bool = False) -> Binary:
    """With `address_map`, the result can be profiled again."""
    return build(ctx, new, Codegen(ctx.product.plugin, profile, address_map,
                                   (*ctx.plugin_flags, *flags)))


def stalemate_exact(ctx: Context, new: Program, old: Program, *flags: str) -> Binary:
    return stalemate(ctx, new, profiles.with_fingerprints(ctx, old), *flags)


def stalemate_hashes(ctx: Context, new: Program, old: Program) -> Binary:
    return stalemate(ctx, new, profiles.with_hashes(ctx, old))


def stalemate_sampled(ctx: Context, new: Program, old: Program) -> Binary:
    binary = profiles.fingerprinted_binary(ctx, old)
    return stalemate(ctx, new, profiles.convert(ctx, binary.path, perf.record(ctx, binary)))


def stalemate_stacks(ctx: Context, new: Program, old: Program) -> Binary:
    binary = profiles.fingerprinted_binary(ctx, old)
    stacks = branch_stacks.derive(ctx, binary)
    return stalemate(ctx, new, profiles.convert(ctx, binary.path, stacks))
