// Live updates from `polyglot serve`. Define POLYGLOT_LIVE for the whole program to turn them on. See docs/live.md.
#ifndef POLYGLOT_LIVE_HPP
#define POLYGLOT_LIVE_HPP

#include "runtime.hpp"

namespace polyglot {

/// Where the server runs, and what to follow. The groups are those of the generated code.
struct live_options {
    std::string url = "http://127.0.0.1:5556";
    std::string package_name = "main";
    std::string config = "Default";
    std::string locale = {};
    std::string token = {};
    /// What the editor calls this program.
    std::string name = "C++ program";
};

}  // namespace polyglot

#if defined(POLYGLOT_LIVE) || defined(LIVEUPDATE_ENABLE)

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
POLYGLOT_ALLOW_DEPRECATED
#include "live/client.hpp"
POLYGLOT_RESTORE_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")

/// Moves a `const T*` to the object of the same path in the newest package, and is true if it moved.
#define LIVE_UPDATE(address_of_pointer) ::polyglot::detail::live_update(address_of_pointer)
/// Whether a pointer is null, or its object is gone from the newest package.
#define LIVE_UPDATE_ISNULL(pointer) ::polyglot::detail::live_is_null(pointer)

#else

namespace polyglot {
namespace detail {

constexpr bool never(std::size_t) noexcept { return false; }

}  // namespace detail

inline namespace live_off {

/// Only holds the package, so that a program need not change to ship.
template <class Package>
class live {
public:
    static constexpr bool enabled = false;

    explicit live(Package first, const live_options& = {}) : package_(std::move(first)) {}
    live(const live&) = delete;
    live& operator=(const live&) = delete;

    const Package& package() const noexcept { return package_; }
    const Package* operator->() const noexcept { return &package_; }
    constexpr bool poll() const noexcept { return false; }
    constexpr void release_old() const noexcept {}
    constexpr std::size_t old_count() const noexcept { return 0; }
    constexpr bool connected() const noexcept { return false; }
    constexpr std::string_view message() const noexcept { return ""; }

private:
    Package package_;
};

}  // namespace live_off
}  // namespace polyglot

#define LIVE_UPDATE(address_of_pointer) ::polyglot::detail::never(sizeof(address_of_pointer))
#define LIVE_UPDATE_ISNULL(pointer) ::polyglot::detail::never(sizeof(pointer))

#endif
#endif
