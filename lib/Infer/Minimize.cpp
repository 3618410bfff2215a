#include "Minimize.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <deque>
#include <numeric>

using namespace llvm;

namespace stalemate {
namespace {

using Vector = std::vector<double>;

/// A past move, and how the gradient changed over it.
struct Move {
  Vector Step, Change;
  double Product = 0;
  double Share = 0;
};

} // namespace

static double dot(const Vector &A, const Vector &B) {
  return std::transform_reduce(A.begin(), A.end(), B.begin(), 0.0);
}

static void addScaled(Vector &Sum, double Factor, const Vector &Term) {
  for (size_t I = 0; I < Sum.size(); ++I)
    Sum[I] += Factor * Term[I];
}

/// The gradient over the Hessian that the history suggests.
static Vector ascent(Vector Direction, std::deque<Move> &History,
                     const Vector &Curvature) {
  for (Move &Past : reverse(History)) {
    Past.Share = dot(Past.Step, Direction) / Past.Product;
    addScaled(Direction, -Past.Share, Past.Change);
  }
  double Scale = 1;
  if (!History.empty()) {
    double Norm = 0;
    for (auto [Change, Guess] : zip_equal(History.back().Change, Curvature))
      Norm += Change * Change / Guess;
    Scale = History.back().Product / Norm;
  }
  for (auto [Coordinate, Guess] : zip_equal(Direction, Curvature))
    Coordinate *= Scale / Guess;
  for (const Move &Past : History)
    addScaled(Direction,
              Past.Share - dot(Past.Change, Direction) / Past.Product,
              Past.Step);
  return Direction;
}

void minimize(Objective Evaluate, Vector &Point, const Vector &Curvature,
              unsigned MaxRounds) {
  constexpr size_t Remembered = 6;
  constexpr double SufficientDecrease = 1e-4, Negligible = 1e-9,
                   ShortestStep = 1e-10;
  std::deque<Move> History;
  Vector Gradient(Point.size()), NewGradient(Point.size());
  double Value = Evaluate(Point, Gradient);
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    const Vector Uphill = ascent(Gradient, History, Curvature);
    const double Slope = dot(Uphill, Gradient);
    if (!(Slope > Negligible))
      return;

    Vector NewPoint;
    for (double Length = 1;; Length /= 3) {
      if (Length < ShortestStep)
        return;
      NewPoint = Point;
      addScaled(NewPoint, -Length, Uphill);
      const double NewValue = Evaluate(NewPoint, NewGradient);
      if (NewValue <= Value - SufficientDecrease * Length * Slope) {
        Value = NewValue;
        break;
      }
    }

    Move Last{NewPoint, NewGradient};
    addScaled(Last.Step, -1, Point);
    addScaled(Last.Change, -1, Gradient);
    Last.Product = dot(Last.Step, Last.Change);
    // Where the function is not convex, a move would spoil the estimate.
    if (Last.Product > 0)
      History.push_back(std::move(Last));
    if (History.size() > Remembered)
      History.pop_front();
    Point = std::move(NewPoint);
    std::swap(Gradient, NewGradient);
  }
}

} // namespace stalemate
