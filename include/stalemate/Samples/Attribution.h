// From counts by address to counts by block and edge.

#ifndef STALEMATE_SAMPLES_ATTRIBUTION_H
#define STALEMATE_SAMPLES_ATTRIBUTION_H

#include "stalemate/Samples/Recording.h"

namespace stalemate {

/// The profile of every function of the recording's binaries, without clusters.
/// What lies outside the address maps goes into the recording's tally. It is an
/// error if nothing is left, if kinds of samples are mixed, or if the branches
/// do not fit the code.
llvm::Expected<Profile> attribute(Recording &Samples);

/// Gives the functions of a profile that was taken from these binaries their
/// fingerprints, and keeps all else. Returns how many functions gained them; a
/// warning in the recording tells of the others.
llvm::Expected<size_t> addFingerprints(Profile &Data, Recording &Programs);

} // namespace stalemate

#endif
