#include "Routes.h"
#include <climits>
#include <deque>

namespace stalemate {

Routes::Routes(const Graph &Cfg, const Flow &Counts,
               const std::vector<bool> &IsRoot, Heading Way)
    : Via(Cfg.size()), Parent(Cfg.size(), NoBlock), Gaps(Cfg.size(), UINT_MAX) {
  std::deque<BlockIndex> Work;
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    if (IsRoot[B]) {
      Gaps[B] = 0;
      Work.push_back(B);
    }
  std::vector<bool> IsSettled(Cfg.size());
  while (!Work.empty()) {
    BlockIndex B = Work.front();
    Work.pop_front();
    if (IsSettled[B])
      continue;
    IsSettled[B] = true;
    if (!IsRoot[B])
      Order.push_back(B);
    for (EdgeIndex E :
         Way == FromRoots ? Cfg.Blocks[B].Out : Cfg.Blocks[B].In) {
      BlockIndex Next =
          Way == FromRoots ? Cfg.Edges[E].Target : Cfg.Edges[E].Source;
      unsigned IsGap = Counts.Edges[E] == 0;
      if (Gaps[B] + IsGap >= Gaps[Next])
        continue;
      Gaps[Next] = Gaps[B] + IsGap;
      Via[Next] = E;
      Parent[Next] = B;
      Work.insert(IsGap ? Work.end() : Work.begin(), Next);
    }
  }
}

} // namespace stalemate
