// What the sides of a C++ row share: the checksum, their inputs, and the list that main.cpp times.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

using Work = std::function<uint64_t()>;

struct Inputs {
    std::string package, peer_data;
};

/// By operation and side: loads what the work needs, and returns the work.
inline std::map<std::string, std::function<Work(const Inputs&)>>& sides() {
    static std::map<std::string, std::function<Work(const Inputs&)>> all;
    return all;
}

struct Side {
    Side(const std::string& operation, const std::string& name, std::function<Work(const Inputs&)> prepare) {
        sides()[operation + " " + name] = std::move(prepare);
    }
};

inline uint64_t bits(float value) { return std::bit_cast<uint32_t>(value); }
inline uint64_t bits(double value) { return std::bit_cast<uint64_t>(value); }

/// The first byte makes every side go to where the text is.
template <class Text>
uint64_t text(const Text& value) {
    return value.size() == 0 ? 0 : value.size() + static_cast<unsigned char>(*value.begin());
}

/// It is never freed, so that views of it last as long as the program.
inline const std::vector<uint8_t>& load(const std::string& path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    file.exceptions(std::ios::failbit);
    auto& bytes = *new std::vector<uint8_t>(static_cast<size_t>(file.tellg()));
    file.seekg(0).read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

inline std::vector<std::string> keys(const Inputs& inputs, const std::string& table) {
    std::ifstream file(inputs.peer_data + "/" + table + ".keys");
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(line);
    return lines;
}

}  // namespace bench
