/* What the plugin exports: its entry point, and what the installed headers declare.
   test/Build/exports.test names any symbol that is missing here, or is one too many. */
VERSION {
  {
  global:
    llvmGetPassPluginInfo;
    /* The virtual table and the type of the analysis, for a class that derives from it. */
    _ZT[VIS]N9stalemate30BasicBlockMatchingAndInferenceE;
    extern "C++" {
      /* LLVM knows a pass or an analysis by the address of its key, so a key that one of its
         headers defines has to be the host's. */
      llvm::*Key; llvm::*::ID;

      /* Graph */
      stalemate::Flow::*; stalemate::Graph::*; stalemate::Mark::*;
      stalemate::baseName*; stalemate::hashName*; stalemate::hashUnit*;
      stalemate::isNumbered*; stalemate::stableName*; stalemate::storablePrior*;
      stalemate::decodeFacts*; stalemate::decodeGraph*; stalemate::decodeIrFunction*;
      stalemate::decodeMarks*; stalemate::encodeFacts*; stalemate::encodeGraph*;
      stalemate::encodeIrFunction*; stalemate::encodeMarks*;
      stalemate::packFunction*; stalemate::unpackFunction*;

      /* Profile */
      stalemate::CountSummary::*; stalemate::SearchIndex::*;
      /* A template's name starts with its return type, which may be one of this class's. */
      stalemate::ProfileIndex::[a-z]*;
      stalemate::addCounts*; stalemate::bodyKey*; stalemate::currentScheme*;
      stalemate::isWritableName*; stalemate::parseSampleKind*; stalemate::scaleCounts*;
      stalemate::toString*; stalemate::writeCounts*; stalemate::writeDirectives*;
      stalemate::writeProfile*; stalemate::dropColdest*; stalemate::keepSimilar*;

      /* Match */
      stalemate::BlockMatch::*; stalemate::FunctionFinder::*;
      stalemate::commonBasis*; stalemate::matchBlocks*; stalemate::matchOutlines*;

      /* Infer */
      stalemate::Evidence::*;
      stalemate::deduceCounts*; stalemate::expectedFlow*; stalemate::fitSamples*;
      stalemate::inferFlow*; stalemate::scaleFlow*;

      /* Layout */
      stalemate::Layout::*;
      stalemate::hotLoopTops*; stalemate::layOut*; stalemate::legalize*;
      stalemate::takenBranches*; stalemate::takenInOwnOrder*;

      /* Plan */
      stalemate::CountPlan::*; stalemate::Plan::*; stalemate::Planner::*;
      stalemate::assignClusters*; stalemate::isLeftToStock*; stalemate::mergeProfiles*;
      stalemate::summarize*;

      /* Host and CodeGen */
      stalemate::BasicBlockMatchingAndInference::*; stalemate::Snapshot::*;
      stalemate::addPasses*; stalemate::initializePasses*; stalemate::planOptions*;
      stalemate::settings*; stalemate::warnIfBypassed*;
    };
  local:
    *;
  };
}
