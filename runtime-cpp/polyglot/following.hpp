// Lets a model tree follow live updates. Include it after a generated header. See docs/live.md.
#ifndef POLYGLOT_FOLLOWING_HPP
#define POLYGLOT_FOLLOWING_HPP

#include "live.hpp"
#include "replication.hpp"
#include "saves.hpp"

namespace polyglot::model {

/// Passes the changes between two versions of a view on to a tree, and leaves what the program itself has set.
template <class Package, class View>
class follower {
    using object = typename description<View>::object;

public:
    /// The view is of the client's current package. The client must outlive the follower.
    follower(const live<Package>& client, object& tree, const View& view)
        : client_(client), tree_(&tree), path_(client->path_of(view)), seen_(version()) {
        if constexpr (live<Package>::enabled) {
            const auto& schema = detail::tables_of<typename description<View>::schema>();
            std::vector<std::string> groups;
            for (detail::u32 i = 0; i < schema.groups.count; ++i) {
                groups.emplace_back(schema.names[schema.groups.first + i].text);
            }
            as_built_ = from_view(view);
            if (as_built_ && !path_.empty()) differences_.emplace(replicator::create(*as_built_, groups));
        }
    }

    /// Call it after `poll`. It does nothing if the package is the same, or the object is gone.
    status catch_up() {
        if constexpr (live<Package>::enabled) {
            if (!differences_) return error{reason::value, "a tree can only follow an object of the current package"};
            if (!*differences_) return differences_->error();
            const bool changed = std::exchange(seen_, version()) != version();
            if (const View* const view = changed ? client_->template find<View>(path_) : nullptr) return take(*view);
        }
        return {};
    }

private:
    /// Unlike `checksum()`, it also changes with a dependency.
    std::uint64_t version() const noexcept {
        return detail::load<detail::u64>(client_->bytes().data() + detail::header::checksum);
    }

    status take(const View& view) {
        const auto newest = try_from_view(view);
        if (!newest) return newest.error();
        if (status assigned = as_built_->try_assign(**newest); !assigned) return assigned;
        const auto delta = differences_->value().delta();
        if (!delta) return delta.error();
        if (delta->empty() || load_bytes(*tree_, *delta, load_mode::patch)) return {};
        // The program has rearranged the very children that changed.
        return tree_->try_assign(*as_built_);
    }

    const live<Package>& client_;
    ref<object> tree_, as_built_;
    std::optional<result<replicator>> differences_;
    std::string path_;
    std::uint64_t seen_;
};

}  // namespace polyglot::model

#endif
