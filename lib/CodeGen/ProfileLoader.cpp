#include "ProfileLoader.h"
#include "Diagnostics.h"
#include "HostOptions.h"
#include "stalemate/CodeGen/Pipeline.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Profile/Writer.h"
#include "llvm/CodeGen/BasicBlockSectionsProfileReader.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include <mutex>

using namespace llvm;

namespace stalemate {

struct ProfileLoader::SharedProfile {
  explicit SharedProfile(std::unique_ptr<ProfileIndex> Scanned)
      : Index(std::move(Scanned)), Plans(*Index) {}

  std::unique_ptr<ProfileIndex> Index;
  Planner Plans;
};

char ProfileLoader::ID = 0;

ProfileLoader::ProfileLoader() : ImmutablePass(ID) {}
ProfileLoader::~ProfileLoader() = default;

void ProfileLoader::getAnalysisUsage(AnalysisUsage &AU) const {
  AU.addRequired<MachineModuleInfoWrapperPass>();
  AU.setPreservesAll();
}

/// The modules of an LTO link all have one buffer, and so get one index.
std::shared_ptr<const ProfileLoader::SharedProfile>
ProfileLoader::share(std::shared_ptr<MemoryBuffer> Buffer,
                     WarningHandler Warn) {
  static std::mutex Lock;
  // The index keeps the buffer alive, so its address cannot be used again.
  static const MemoryBuffer *LastBuffer = nullptr;
  static std::shared_ptr<const SharedProfile> Last;
  std::lock_guard Guard(Lock);
  if (Buffer.get() != LastBuffer) {
    const MemoryBuffer *Key = Buffer.get();
    Last = std::make_shared<SharedProfile>(
        orExit(ProfileIndex::create(std::move(Buffer), Warn)));
    LastBuffer = Key;
  }
  return Last;
}

bool ProfileLoader::doInitialization(Module &M) {
  const TargetMachine &TM =
      getAnalysis<MachineModuleInfoWrapperPass>().getMMI().getTarget();
  if (TM.getBBSectionsType() != BasicBlockSection::List ||
      !TM.Options.BBSectionsFuncListBuf)
    return false;
  auto Warn = [&](const std::string &Text) { warnOnce(M.getContext(), Text); };
  Shared = share(TM.Options.BBSectionsFuncListBuf, Warn);
  if (Shared->Index->size() == 0)
    Warn((Shared->Index->path() +
          ": the profile has no functions ('f' lines), so nothing is optimised")
             .str());

  Options = settings().Planning;
  if (auto *Threshold = givenOption<float>("propeller-infer-threshold"))
    Options.MinMatchedBlocks = Threshold->getValue();
  if (auto *ByIds = givenOption<bool>("propeller-match-bbid"))
    Options.MatchBlockIds = ByIds->getValue();
  indexNames(M);
  feedStockReader(M, Warn);
  return false;
}

void ProfileLoader::indexNames(const Module &M) {
  Functions.clear();
  Aliases.clear();
  auto Note = [&](StringRef Name, const Function &F) {
    auto [Slot, IsNew] = Functions.try_emplace(stableName(Name), &F);
    if (!IsNew && Slot->second != &F)
      Slot->second = nullptr;
  };
  for (const Function &F : M)
    Note(F.getName(), F);
  for (const GlobalAlias &Alias : M.aliases())
    if (const auto *F = dyn_cast_or_null<Function>(Alias.getAliaseeObject())) {
      Aliases[F].push_back(Alias.getName());
      Note(Alias.getName(), *F);
    }
}

Subject ProfileLoader::describe(const Function &F) const {
  Subject Described;
  Described.Names = {GlobalValue::dropLLVMManglingEscape(F.getName())};
  append_range(Described.Names, Aliases.lookup(&F));
  Described.Module = F.getParent()->getSourceFileName();
  // ThinLTO makes a local function global, under a name with a suffix.
  Described.IsLocal = F.hasLocalLinkage() || F.getName().contains(".llvm.");
  if (F.hasLocalLinkage())
    Described.Guid = F.getGUID();
  Described.Target =
      Triple::getArchTypeName(F.getParent()->getTargetTriple().getArch());
  return Described;
}

/// A quick test, which spares most functions a second parse.
static bool mayConcernStock(const ProfileIndex &Index, StringRef Name) {
  return any_of(Index.lookup(Name), [&](EntryIndex Entry) {
    bool HasGraph = Index.header(Entry).Scheme == currentScheme() &&
                    Index.hasLine(Entry, "@graph");
    bool IsOurs = Index.isIdle(Entry) || HasGraph || Index.hasLine(Entry, "h");
    return !IsOurs || Index.hasLine(Entry, "t");
  });
}

/// LLVM's reader dies on much that ours accepts. It gets a clean copy of just
/// the directives that its own passes are to carry out.
void ProfileLoader::feedStockReader(const Module &M, WarningHandler Warn) {
  LeftToStock.clear();
  auto *Stock =
      getAnalysisIfAvailable<BasicBlockSectionsProfileReaderWrapperPass>();
  if (!Stock)
    return;
  std::string Text = "v1\n";
  raw_string_ostream OS(Text);
  for (const Function &F : M) {
    if (F.isDeclarationForLinker() || !isWritableName(F.getName()))
      continue;
    Subject Described = describe(F);
    if (none_of(Described.Names, [&](StringRef Name) {
          return mayConcernStock(*Shared->Index, Name);
        }))
      continue;
    Finding Found = orExit(Shared->Plans.finder().findByName(Described, Warn));
    if (!Found.Function)
      continue;
    FunctionProfile Prefetches;
    Prefetches.PrefetchTargets = Found.Function->PrefetchTargets;
    bool IsLeft = isLeftToStock(*Found.Function, Options);
    if (IsLeft) {
      // LLVM would clone a prologue, and then write wrong unwind tables.
      IsLeft = !M.getTargetTriple().isAArch64() ||
               Found.Function->ClonePaths.empty();
      LeftToStock[&F] = IsLeft ? nullptr : Found.Function;
    }
    if (!IsLeft && Prefetches.PrefetchTargets.empty())
      continue;
    OS << "f " << F.getName() << '\n';
    writeDirectives(OS, IsLeft ? *Found.Function : Prefetches);
  }
  StockProfile = MemoryBuffer::getMemBufferCopy(Text, Shared->Index->path());
  Stock->BBSPR = BasicBlockSectionsProfileReader(StockProfile.get());
}

bool ProfileLoader::hasFingerprints() const {
  return Shared && Shared->Index->hasFingerprints();
}

bool ProfileLoader::knowsAsIdle(const Function &F) const {
  const ProfileIndex &Index = *Shared->Index;
  auto Entries = Index.lookup(F.getName());
  return !Entries.empty() && !isNumbered(F.getName()) &&
         all_of(Entries, [&](EntryIndex Entry) { return Index.isIdle(Entry); });
}

Snapshot ProfileLoader::snapshot(MachineFunction &MF,
                                 MachineBlockHashInfo *Hashes) const {
  if (hasProfile() && !hasFingerprints())
    return Snapshot::take(MF, Hashes, nullptr);
  if (std::exchange(Printed, &MF.getFunction()) != &MF.getFunction()) {
    Prints.emplace(MF.getDataLayout());
    EarlyPlan.reset();
  }
  return Snapshot::take(MF, Hashes, &*Prints);
}

Plan ProfileLoader::plan(const Function &F, const Graph &Cfg,
                         bool WantLayout) const {
  if (auto Left = LeftToStock.find(&F); Left != LeftToStock.end()) {
    Plan Stock;
    Stock.Outcome = Verdict::StockDirectives;
    Stock.Source = Left->second;
    Stock.NeedsClones = Stock.Source != nullptr;
    return Stock;
  }
  auto Exists = [this](StringRef Name) { return Functions.contains(Name); };
  Subject Described = describe(F);
  Described.Cfg = &Cfg;
  Described.Exists = Exists;
  PlanOptions Wanted = Options;
  Wanted.WantLayout = WantLayout;
  // Below this, better code would not repay the time of planning twice.
  constexpr double MinEarlyHeat = 1e-3;
  Wanted.MinHeat = WantLayout ? 0 : MinEarlyHeat;
  auto Warn = [&](const std::string &Text) { warnOnce(F.getContext(), Text); };
  Plan Decided = orExit(
      Shared->Plans.plan(Described, Wanted, Warn,
                         Printed == &F && EarlyPlan ? &*EarlyPlan : nullptr));
  if (!WantLayout)
    EarlyPlan = Decided;
  // One edit can change every hash of a smaller function.
  constexpr size_t MinBlocks = 3;
  if (Decided.Basis == MatchBasis::Hashes &&
      Decided.Match.NewOf.size() >= MinBlocks)
    ++(Decided.IsUnrelated ? Unrelated : Related);
  return Decided;
}

bool ProfileLoader::doFinalization(Module &M) {
  // Without a header, a profile does not say which compiler made its hashes.
  if (Unrelated > Related)
    warnOnce(
        M.getContext(),
        (Shared->Index->path() +
         ": most functions have no hashes in common with the profile, and "
         "are left alone; was it made by another LLVM, or for another target?")
            .str());
  Related = Unrelated = 0;
  Printed = nullptr;
  EarlyPlan.reset();
  return false;
}

const Function *ProfileLoader::functionNamed(StringRef Name) const {
  return Functions.lookup(stableName(Name));
}

} // namespace stalemate
