// The program's side of live updates: the versions of a package that it still holds, and pointers into them.
#ifndef POLYGLOT_LIVE_CLIENT_HPP
#define POLYGLOT_LIVE_CLIENT_HPP

#include <functional>
#include <list>

#include "link.hpp"

namespace polyglot {
namespace detail {

template <class Schema>
Schema schema_of(const basic_package<Schema>&);

template <class Schema>
struct live_version {
    std::shared_ptr<const basic_package<Schema>> package;
    /// Whether a pointer into it found nowhere to move since the last update.
    bool has_strays = false;
};

/// The versions of every client of one schema, newest first. The macros are given only a pointer, so they look here.
template <class Schema>
struct live_registry {
    std::mutex mutex;
    std::list<std::list<live_version<Schema>>> clients;

    /// Never destroyed, since a client in a static variable may outlive any other.
    static live_registry& get() {
        static live_registry* const registry = new live_registry;
        return *registry;
    }
};

/// The object of the same path in the newest package; null if it is gone. What has no path gives itself.
template <class T>
const T* live_newest(const T* held) {
    auto& registry = live_registry<typename description<T>::schema>::get();
    const std::lock_guard lock(registry.mutex);
    for (auto& versions : registry.clients) {
        for (auto& version : versions) {
            const auto bytes = version.package->bytes();
            const auto start = reinterpret_cast<std::uintptr_t>(bytes.data());
            if (reinterpret_cast<std::uintptr_t>(held) - start >= bytes.size()) continue;
            if (&version == &versions.front()) return held;
            const std::string path = version.package->path_of(held);
            const T* const found = path.empty() ? held : versions.front().package->template find<T>(path);
            if (!found || found == held) version.has_strays = true;
            return found;
        }
    }
    return held;
}

template <class T>
bool live_update(const T** pointer) {
    const T* const newest = live_newest(*pointer);
    return newest && std::exchange(*pointer, newest) != newest;
}

template <class Pointer>
bool live_is_null(const Pointer& pointer) {
    return !live_newest(address(pointer));
}

}  // namespace detail

inline namespace live_on {

/// Follows a package that `polyglot serve` rebuilds. Updates arrive in the background, and nothing that the program can
/// see changes until it polls. Call its functions on one thread; the macros work on any.
template <class Package>
class live {
    using schema = decltype(detail::schema_of(std::declval<Package>()));
    using registry = detail::live_registry<schema>;
    using versions = std::list<detail::live_version<schema>>;

public:
    static constexpr bool enabled = true;

    /// Views that were read from `first` stay valid, and can be updated.
    explicit live(Package first, const live_options& options = {}) : link_(first.bytes(), options) {
        const std::lock_guard lock(registry::get().mutex);
        versions_ = registry::get().clients.emplace(registry::get().clients.end());
        versions_->push_front({std::make_shared<Package>(std::move(first))});
    }

    ~live() {
        const std::lock_guard lock(registry::get().mutex);
        registry::get().clients.erase(versions_);
    }

    /// The newest package, as of the last `poll`.
    const Package& package() const noexcept { return static_cast<const Package&>(*versions_->front().package); }
    const Package* operator->() const noexcept { return &package(); }

    /// Takes the newest data, and is true if there was any. It never waits for the network.
    bool poll() {
        auto news = link_.take();
        const bool changed = news.package != nullptr;
        if (changed) {
            const std::lock_guard lock(registry::get().mutex);
            for (auto& version : *versions_) version.has_strays = false;
            versions_->push_front({std::move(news.package)});
        }
        connected_ = news.connected;
        message_ = std::move(news.message);
        return changed;
    }

    /// Frees the older packages, but for those in which the macros have met a pointer that could not move.
    void release_old() {
        const std::lock_guard lock(registry::get().mutex);
        const auto* const newest = &versions_->front();
        versions_->remove_if([&](const auto& version) { return &version != newest && !version.has_strays; });
    }

    /// How many older packages it holds.
    std::size_t old_count() const noexcept { return versions_->size() - 1; }

    /// Whether the server answers, as of the last `poll`.
    bool connected() const noexcept { return connected_; }

    /// Why the data may be out of date: a build error, a lost server or a schema that does not fit.
    std::string_view message() const noexcept { return message_; }

private:
    detail::live_link<Package, schema> link_;
    typename std::list<versions>::iterator versions_;
    bool connected_ = false;
    std::string message_;
};

}  // namespace live_on
}  // namespace polyglot

#endif
