#ifndef STALEMATE_LIB_PROFILE_FUNCTIONPARSER_H
#define STALEMATE_LIB_PROFILE_FUNCTIONPARSER_H

#include "stalemate/Profile/Index.h"

namespace stalemate {

/// Parses the lines of one function. `Text` lies in `File`, and the scan has
/// checked that it holds one line that starts a function.
llvm::Expected<FunctionProfile> parseFunction(const llvm::MemoryBuffer &File,
                                              llvm::StringRef Text,
                                              const ProfileHeader &Header,
                                              WarningHandler Warn);

/// See ProfileIndex::parseIdentity.
Graph parseIdentity(llvm::StringRef Text, const ProfileHeader &Header);

} // namespace stalemate

#endif
