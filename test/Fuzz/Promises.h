// What has to hold of whatever a parser accepts.

#ifndef STALEMATE_TEST_FUZZ_PROMISES_H
#define STALEMATE_TEST_FUZZ_PROMISES_H

#include "stalemate/Profile/Index.h"

namespace stalemate::fuzz {

void require(bool Holds, const char *Promise);

std::string textOf(const Profile &Data);
/// Null if the scan refuses the text.
std::unique_ptr<ProfileIndex> indexOf(llvm::StringRef Text);

/// What we write of `Data`, we can read.
void checkWritable(const Profile &Data);

/// Plans `Body` under `Name` in every mode, as the compiler would.
void checkPlannable(const ProfileIndex &Index, llvm::StringRef Name,
                    Graph Body);

} // namespace stalemate::fuzz

#endif
