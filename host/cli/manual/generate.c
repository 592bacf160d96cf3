/* Run by the build: writes the man page and the bash completion from the option table. */
#include "../options.h"

#include <string.h>

static void write_roff(const char *text, FILE *page) {
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputc('\\', page);
        fputc(*text, page);
    }
}

static void write_roff_line(const char *text, const char *end, FILE *page) {
    fputs("\\&", page); /* keeps a leading dot from starting a request */
    write_roff(text, page);
    fprintf(page, "%s\n", end);
}

static void write_option_entry(const option_spec *option, FILE *page) {
    fputs(".TP\n\\fB", page);
    if (option->letter)
        fprintf(page, "\\-%c, ", option->letter);
    fputs("\\-\\-", page);
    write_roff(option->name, page);
    fprintf(page, "\\fR \\fI%s\\fR\n", option->placeholder ? option->placeholder : "");
    write_roff_line(option->help, ".", page);
    const char *separator = "For ";
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        if (option_applies(option, command)) {
            fprintf(page, "%s%s", separator, COMMANDS[command].name);
            separator = ", ";
        }
    fputs(".\n", page);
}

static void write_man_page(FILE *page) {
    fprintf(page, ".TH PHOTIC 1 \"\" \"photic %s\" \"User Commands\"\n", PHOTIC_VERSION);
    fprintf(page, ".SH NAME\nphotic \\- %s\n", PROGRAM_SUMMARY);
    fputs(".SH SYNOPSIS\n.B photic\n.I COMMAND\n.RI [ OPTION ]...\n.br\n"
          ".B photic \\-\\-version\n.SH COMMANDS\n",
          page);
    for (const command_spec *spec = COMMANDS; spec < COMMANDS + COMMAND_COUNT; spec++) {
        fprintf(page, ".TP\n\\fB%s\\fR ", spec->name);
        write_roff_line(spec->usage, "", page);
        write_roff_line(spec->summary, ".", page);
        write_roff_line(spec->details, "", page);
    }
    fputs(".SH OPTIONS\nDefaults are in parentheses.\n", page);
    for (const option_spec *option = OPTIONS; option->name; option++) {
        if (option == OPTIONS || strcmp(option->group, option[-1].group) != 0)
            fprintf(page, ".SS %s\n", option->group);
        write_option_entry(option, page);
    }
    fprintf(page, ".SH EXIT STATUS\n%s\n", EXIT_STATUSES);
}

/* The words that an option takes, with bars between, or NULL. */
static const char *choices_of(const option_spec *option) {
    if (option->kind == VALUE_PASS)
        return PASS_NAMES;
    if (option->kind == VALUE_DEVICE)
        return DEVICE_NAMES;
    return option->kind == VALUE_CHOICE ? option->placeholder : NULL;
}

static void write_value_cases(FILE *script) {
    for (const option_spec *option = OPTIONS; option->name; option++) {
        if (choices_of(option))
            fprintf(script, "        --%s) words='%s' ;;\n", option->name, choices_of(option));
        else if (option->placeholder && option->kind != VALUE_TEXT && option->kind != VALUE_LIST)
            fprintf(script, "        --%s) compopt +o default 2>/dev/null ;;\n", option->name);
    }
}

static void write_option_cases(FILE *script) {
    for (command_id command = 0; command < COMMAND_COUNT; command++) {
        fprintf(script, "        %s) words='", COMMANDS[command].name);
        for (const option_spec *option = OPTIONS; option->name; option++)
            if (option_applies(option, command))
                fprintf(script, "--%s ", option->name);
        fputs("' ;;\n", script);
    }
}

static void write_completion(FILE *script) {
    fputs("# bash completion for photic. Where it offers no word, bash offers file names.\n"
          "_photic() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
          "    if ((COMP_CWORD == 1)); then\n"
          "        words='",
          script);
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        fprintf(script, "%s ", COMMANDS[command].name);
    fputs("--help --version'\n"
          "    elif [[ $word == -* ]]; then\n"
          "        case ${COMP_WORDS[1]} in\n",
          script);
    write_option_cases(script);
    fputs("        esac\n"
          "    else\n"
          "        case ${COMP_WORDS[COMP_CWORD - 1]} in\n",
          script);
    write_value_cases(script);
    fputs("        esac\n"
          "    fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$word\")\n"
          "}\n"
          "complete -o default -F _photic photic photic-mpi\n",
          script);
}

static bool write_file(const char *path, void (*write_content)(FILE *)) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    write_content(file);
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

int main(int argc, char **argv) {
    if (argc == 3 && write_file(argv[1], write_man_page) && write_file(argv[2], write_completion))
        return 0;
    fputs("usage: photic_manual MAN_PAGE COMPLETION, both writable\n", stderr);
    return 1;
}
