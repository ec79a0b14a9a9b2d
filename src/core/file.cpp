#include "core/file.hpp"

#include <simdjson.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ballast {

std::string read_bytes(const std::string& path, std::size_t limit) try {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
    if (!file) throw InputError("{}: cannot open: {}", path, system_reason());
    const auto refuse_past_limit = [&](std::size_t size) {
        if (size > limit) throw InputError("{}: larger than the limit of {}", path, human_bytes(limit));
    };
    std::string bytes;
    std::error_code not_regular;
    if (const std::size_t size = std::filesystem::file_size(path, not_regular); !not_regular) {
        refuse_past_limit(size);
        bytes.reserve(size);
    }
    std::string block(std::size_t{1} << 16, '\0');
    for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
        refuse_past_limit(bytes.size() + count);
        bytes.append(block.data(), count);
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw InputError("{}: cannot read: {}", path, system_reason());
    if (status != Z_OK) throw InputError("{}: the gzip data is damaged or cut short", path);
    return bytes;
} catch (const std::bad_alloc&) {
    throw InputError("{}: too large for the memory that this process may use", path);
}

bool is_utf8(std::string_view text) {
    return simdjson::validate_utf8(text) && text.find('\0') == std::string_view::npos;
}

std::string read_text(const std::string& path, std::size_t limit) {
    std::string text = read_bytes(path, limit);

    if (!is_utf8(text)) {
        const auto lines = split(text, '\n');
        const auto line = std::find_if_not(lines.begin(), lines.end(), is_utf8) - lines.begin() + 1;
        throw InputError("{}:{}: not UTF-8 text; save the file with the UTF-8 encoding", path, line);
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    return text;
}

void write_file(const std::string& path, std::string_view content) {
    std::FILE* file = std::fopen(path.c_str(), "wb");
    if (file == nullptr) throw Failure("{}: cannot write: {}", path, system_reason());
    const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    if (std::fclose(file) != 0 || !written) throw Failure("{}: cannot write: {}", path, system_reason());
}

std::size_t line_at(std::string_view text, std::size_t offset) {
    text = text.substr(0, offset);
    return 1 + std::count(text.begin(), text.end(), '\n');
}

}  // namespace ballast
