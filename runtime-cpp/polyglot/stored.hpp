// A package as it was built, to apply patches to. Include it after a generated header.
#ifndef POLYGLOT_STORED_HPP
#define POLYGLOT_STORED_HPP

#include <memory>

#include "runtime.hpp"

namespace polyglot {

/// The checked bytes of a package of any schema, neither linked nor converted. They never change, and copies share
/// them.
///
/// It can be given wherever a `source` is taken. A package that is opened from it keeps the bytes alive, and does not
/// check them again.
class stored_package {
public:
    static result<stored_package> open(source from) { return make(std::move(from), false); }

    /// What the patch turns this package into.
    result<stored_package> patched(source patch) const {
        detail::storage made;
        if (auto failed = detail::updates::apply_patch(kept_->package, std::move(patch), made))
            return std::move(*failed);
        return make(source::of_checked(std::move(made)), true);
    }

    std::span<const std::uint8_t> bytes() const noexcept { return {kept_->package.data, kept_->package.size}; }

    /// What the next patch must have been made for.
    std::uint64_t checksum() const noexcept {
        return detail::load<detail::u64>(kept_->package.data + detail::header::checksum);
    }

    operator source() const {
        const auto release = [](void* owner, std::size_t) { delete static_cast<stored_package*>(owner); };
        return source::of_checked({kept_->package.data, kept_->package.size, new stored_package(*this), release});
    }

private:
    stored_package() = default;

    static result<stored_package> make(source from, bool trusted) {
        stored_package made;
        made.kept_ = std::make_shared<detail::updates::input>();
        if (auto failed = detail::updates::open_input(std::move(from), {}, trusted, *made.kept_))
            return std::move(*failed);
        return made;
    }

    std::shared_ptr<detail::updates::input> kept_;
};

}  // namespace polyglot

#endif
