// Curves, which give the same bits in every language.
#ifndef POLYGLOT_CURVE_HPP
#define POLYGLOT_CURVE_HPP

#include <span>
#include <vector>

#include "detail/relative.hpp"

namespace polyglot {

struct curve_key {
    float time = 0, value = 0, tangent_in = 0, tangent_out = 0;
    bool operator==(const curve_key&) const = default;
};

namespace detail {

/// Passing through memory rounds to a double, whatever the flags: no fused multiply-add and no extra precision.
inline double rounded(double value) noexcept {
    const volatile double stored = value;
    return stored;
}

inline bool is_finite(float value) noexcept { return (std::bit_cast<u32>(value) & 0x7F800000) != 0x7F800000; }

inline float evaluate(std::span<const curve_key> keys, float time) noexcept {
    if (keys.empty()) return 0;
    if (!(time > keys.front().time)) return keys.front().value;
    if (time >= keys.back().time) return keys.back().value;
    std::size_t low = 0, high = keys.size() - 1;
    while (high - low > 1) {
        const std::size_t middle = (low + high) / 2;
        (keys[middle].time <= time ? low : high) = middle;
    }
    const curve_key &a = keys[low], &b = keys[high];
    if (!is_finite(a.tangent_out) || !is_finite(b.tangent_in) || !(b.time > a.time)) return a.value;
    const auto plus = [](double x, double y) { return rounded(x + y); };
    const auto minus = [](double x, double y) { return rounded(x - y); };
    const auto times = [](double x, double y) { return rounded(x * y); };
    const double duration = minus(b.time, a.time), s = rounded(minus(time, a.time) / duration);
    const double m0 = times(a.tangent_out, duration), m1 = times(b.tangent_in, duration),
                 rise = minus(b.value, a.value);
    const double c2 = minus(minus(times(3, rise), times(2, m0)), m1), c3 = minus(plus(m0, m1), times(2, rise));
    return static_cast<float>(plus(a.value, times(s, plus(m0, times(s, plus(c2, times(s, c3)))))));
}

}  // namespace detail

/// Keys in order of time, joined by cubic Hermite pieces.
class curve : public detail::relative_span<curve_key> {
public:
    float evaluate(float time) const noexcept { return detail::evaluate({data(), size()}, time); }
};

namespace owned {

/// A template only so that a program with no curves does not compile a vector of keys.
template <class Key>
struct basic_curve : std::vector<Key> {
    using std::vector<Key>::vector;

    float evaluate(float time) const noexcept { return detail::evaluate({this->data(), this->size()}, time); }
};

using curve = basic_curve<curve_key>;

}  // namespace owned
}  // namespace polyglot

#endif
