# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kyverno_rs_global_optspecs
    string join \n strict remove-color config= no-config no-gitignore h/help V/version
end

function __fish_kyverno_rs_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_kyverno_rs_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_kyverno_rs_using_subcommand
    set -l cmd (__fish_kyverno_rs_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -s V -l version -d 'Print version'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "admit" -d 'Print manifests as a cluster\'s first webhook would see them'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "apply" -d 'Apply policies to manifests'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "cel" -d 'Try out CEL expressions, with the libraries of Kubernetes and Kyverno'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "compare" -d 'Show what a change of policies would do to manifests'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "create" -d 'Write a test, a values file, a user info file or an exception'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "fix" -d 'Rewrite what is deprecated in policies or tests'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "init" -d 'Write a .kyverno-rs.yaml for this repository'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "jp" -d 'Try out JMESPath expressions, in Kyverno\'s dialect'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "lint" -d 'Check policies, exceptions and tests, with no resources'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "lsp" -d 'Run the language server, for an editor'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "migrate" -d 'Convert ClusterPolicies to the CEL kinds, and prove that nothing changed'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "schema" -d 'Print a JSON Schema of policies, tests or the configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "status" -d 'Report or set the webhook status on Kyverno\'s Deployment'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "test" -d 'Run the tests of policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "version" -d 'Print the version, and the Kyverno version that it follows'
complete -c kyverno-rs -n "__fish_kyverno_rs_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -s r -l resource -l resources -d 'Files or folders of manifests, or - for stdin' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l cluster-state -d 'Objects that the cluster holds, of which CustomResourceDefinitions and ServiceAccounts count' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand admit" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s r -l resource -l resources -d 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l kustomize -d 'Check what `kustomize build` gives for this folder. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l helm -d 'Check what `helm template` gives for this chart. Repeat it for more' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l helm-values -d 'A values file for the --helm before it. Repeat it for more; the last one wins' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l flux -d 'Check what Flux deploys from this cluster\'s folder. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l argocd -d 'Check what the Argo CD Applications in this folder deploy. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l charts -d 'A folder of pulled chart archives, for the releases of remote charts' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l files -d 'Check only these files, as a commit hook names them, and the targets that they feed. A policy among them checks all resources' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l shard -d 'Check only share I of N of the resources. Lookups still see them all' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l json -d 'JSON or YAML documents that are no Kubernetes objects, for policies in JSON mode' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l parameter-resource -d 'Objects that the `paramRef` of a binding or a rule names' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l cluster-state -d 'Objects that exist in the cluster but are not checked, such as the output of `kubectl get -o yaml`' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l target-resource -l target-resources -d 'Existing objects for mutate rules with `targets`' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l crd-paths -d 'CustomResourceDefinitions, for the plurals and scope of custom kinds' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l context-file -d 'File with answers for what needs a network: image data, HTTP responses and global context' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s f -l values-file -d 'File with values for policy variables, and labels for namespaces' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s s -l set -d 'Value for a policy variable. Repeat it, or separate pairs with commas' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s u -l userinfo -d 'File with the user, groups and roles that make the request' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s n -l namespace -d 'Namespace in which to evaluate resources that name none' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l only -d 'Report only these policies or rules: `POLICY`, `POLICY/RULE` or `RULE`, with wildcards. Repeat it for more' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l min-severity -d 'Report only the policies of this severity or a higher one, and those that state none' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l kyverno-config -d 'Kyverno\'s ConfigMap. Leave out the resources that its `resourceFilters`, users and webhook selectors exempt' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s e -l exception -l exceptions -d 'PolicyException files or folders; `-` is stdin. Repeat it, or separate paths with commas' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l exception-namespace -d 'Honour only the exceptions in this namespace; `*` is any' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l generated-exception-ttl -d 'How long a cluster keeps a generated exception; 0 is for ever' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s o -l output -d 'Write mutated and generated resources to a file (if PATH ends in .yaml or .yml) or a folder' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l output-format -d 'Format of the results. `yaml` is the default text, except as the syntax of a policy report' -r -f -a "yaml\t''
grouped\t''
concise\t''
json\t''
sarif\t''
junit\t''
github\t''
gitlab\t''
markdown\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l report -d 'Also write the results to FILE, in any format but `yaml`. Repeat it for more' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l explain -d 'Say why each rule ended as it did on each resource. `=POLICY` or `=POLICY/RULE` picks some' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l remove-annotation -d 'Remove a policy\'s status annotation, and print the JSON patch. Repeat it, or separate names with commas' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l baseline -d 'Skip the violations that this file records, so that only new ones fail' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l write-baseline -d 'Record every violation in this file. It takes the place of --baseline' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l warn-exit-code -d 'Exit code for a run that has warnings, but no failure or error' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l cache-rebuild -d 'How often --watch drops the results that it keeps, and runs afresh' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l policies-within-resources -d 'Also apply the policies that are among the resources, each to the target that holds it'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l render -d 'Render the root kustomizations and the charts in the folders of --resource'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l allow-remote -d 'Let kustomize fetch remote bases, and Helm pull missing charts into --charts'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l as-cluster -d 'Judge each object as the API server hands it on: decoded, and with its defaults'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l cascade -d 'Feed generated resources back in, to be mutated and validated, and to generate in turn'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l exceptions-within-resources -l exceptions-with-resources -d 'Use the PolicyExceptions that are among the resources'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l exceptions-within-policies -d 'Use the PolicyExceptions that are among the policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l generate-exceptions -d 'Print a PolicyException for each failure, in place of the results'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s i -l stdin -d 'Print only YAML for `kubectl apply -f -`: every resource, then the generated ones. Results go to stderr'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l write -d 'Apply mutations and annotation changes to the source files, keeping their comments and layout'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l check -d 'Print the patch that --write would apply, and change no file. Results go to stderr'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s p -l policy-report -d 'Print the results as a policy report'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s q -l quiet -d 'Show only what makes the run fail, and the summary'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s t -l table -d 'Print the results as a table'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l detailed-results -d 'Add each result\'s message to the table'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l stats -d 'Print results and time by policy and rule to stderr, slowest first'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l annotate -d 'Record each policy\'s outcome in the annotation policies.kyverno.io/POLICY, and print the JSON patch'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l audit-warn -d 'Count a failure of an Audit rule as a warning'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l warn-no-pass -d 'Use --warn-exit-code also when no rule passed'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l continue-on-fail -d 'Accepted for compatibility: the run always goes on to the next resource'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -l watch -d 'Run again whenever an input changes, and show what is different'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand apply" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -f -a "query" -d 'Evaluate an expression and print its value as JSON'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -f -a "type" -d 'Print the type of an expression, and the fields that it has'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -f -a "function" -d 'Describe the functions that an expression can call'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and not __fish_seen_subcommand_from query type function help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -s i -l input -d 'Bind this JSON or YAML document to `object`; `-` is stdin' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from query" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l kind -d 'Give `object` and `oldObject` the schema of this built-in kind' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l at -d 'Describe the part at this offset, in bytes from 0' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from type" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from function" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from help" -f -a "query" -d 'Evaluate an expression and print its value as JSON'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from help" -f -a "type" -d 'Print the type of an expression, and the fields that it has'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from help" -f -a "function" -d 'Describe the functions that an expression can call'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand cel; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s r -l resource -l resources -d 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l kustomize -d 'Check what `kustomize build` gives for this folder. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l helm -d 'Check what `helm template` gives for this chart. Repeat it for more' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l helm-values -d 'A values file for the --helm before it. Repeat it for more; the last one wins' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l flux -d 'Check what Flux deploys from this cluster\'s folder. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l argocd -d 'Check what the Argo CD Applications in this folder deploy. Repeat it for more' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l charts -d 'A folder of pulled chart archives, for the releases of remote charts' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l cluster-state -d 'Objects that exist in the cluster but are not checked' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l context-file -d 'File with answers for what needs a network: image data, HTTP responses and global context' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s f -l values-file -d 'File with values for policy variables, and labels for namespaces' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s s -l set -d 'Value for a policy variable. Repeat it, or separate pairs with commas' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s u -l userinfo -d 'File with the user, groups and roles that make the request' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s n -l namespace -d 'Namespace in which to evaluate resources that name none' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l only -d 'Report only these policies or rules: `POLICY`, `POLICY/RULE` or `RULE`, with wildcards. Repeat it for more' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l min-severity -d 'Report only the policies of this severity or a higher one, and those that state none' -r -f -a "info\t''
low\t''
medium\t''
high\t''
critical\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l kyverno-config -d 'Kyverno\'s ConfigMap. Leave out the resources that its `resourceFilters`, users and webhook selectors exempt' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s e -l exception -l exceptions -d 'PolicyException files or folders, for both sides' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l render -d 'Render the root kustomizations and the charts in the folders of --resource'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l allow-remote -d 'Let kustomize fetch remote bases, and Helm pull missing charts into --charts'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l as-cluster -d 'Judge each object as the API server hands it on: decoded, and with its defaults'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l exceptions-within-policies -d 'Let each side use the PolicyExceptions that are among its policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -l audit-warn -d 'Count a failure of an Audit rule as a warning, so that a move to Enforce shows'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand compare" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -f -a "test" -d 'Write a test, from today\'s results or from flags'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -f -a "values" -d 'Write a values file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -f -a "user-info" -d 'Write a user info file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -f -a "exception" -d 'Write a PolicyException'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and not __fish_seen_subcommand_from test values user-info exception help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s n -l name -d 'The test\'s name [default: the first policy\'s when recording, else test-name]' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s p -l policy -d 'A policy file to list, without running it' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s r -l resource -d 'A resource file' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s f -l values -d 'A values file' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l pass -d 'A result that should pass: POLICY,RULE,RESOURCE,NAMESPACE,KIND and optionally a patched resource\'s file' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l fail -d 'A result that should fail, as for --pass' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l skip -d 'A result that should be skipped, as for --pass' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s o -l output -d 'Write to this file' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -l force -d 'Replace a recorded test that exists'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -s n -l ns-selector -d 'A namespace\'s labels: NAMESPACE,KEY=VALUE,...' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -s g -l global -d 'A value for all policies' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l rule -d 'A rule\'s values: POLICY,RULE,KEY=VALUE,...' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l resource -d 'A resource\'s values: POLICY,RESOURCE,KEY=VALUE,...' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -s o -l output -d 'Write to this file' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from values" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s u -l username -d 'The user\'s name' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s r -l role -d 'A Role that the user has' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s c -l cluster-role -d 'A ClusterRole that the user has' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s g -l group -d 'A group that the user is in' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s o -l output -d 'Write to this file' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from user-info" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l namespace -d 'The exception\'s namespace' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -s b -l background -d 'Whether background scans honour it' -r -f -a "true\t''
false\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l policy-rules -d 'The rules to except: POLICY,RULE,...' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l any -d 'A filter of which one must match: kind=,name=,namespace=,operation=' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l all -d 'A filter that must match, as for --any' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -s o -l output -d 'Write to this file' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from exception" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from help" -f -a "test" -d 'Write a test, from today\'s results or from flags'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from help" -f -a "values" -d 'Write a values file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from help" -f -a "user-info" -d 'Write a user info file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from help" -f -a "exception" -d 'Write a PolicyException'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand create; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -f -a "policy" -d 'Rewrite the deprecated fields and operators of policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -f -a "test" -d 'Rewrite the deprecated fields of tests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and not __fish_seen_subcommand_from policy test help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l save -d 'Write the changes into the files'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from policy" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -s f -l file-name -d 'The name of the test files to look for' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l save -d 'Write the changes into the files'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l force -d 'With --save, also write the files that need no change'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l compress -d 'Join the results that differ only in their resources'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from help" -f -a "policy" -d 'Rewrite the deprecated fields and operators of policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from help" -f -a "test" -d 'Rewrite the deprecated fields of tests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand fix; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand init" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -f -a "query" -d 'Evaluate expressions on a JSON or YAML document'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -f -a "function" -d 'Describe the functions that Kyverno adds to JMESPath'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -f -a "parse" -d 'Show the syntax tree of expressions'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and not __fish_seen_subcommand_from query function parse help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -s q -l query -d 'Read an expression from this file (repeatable)' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -s i -l input -d 'Read the document from this file, not from stdin' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -s c -l compact -d 'Print each result on one line'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -s u -l unquoted -d 'Print a string result without quotes'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from query" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from function" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -s f -l file -d 'Read an expression from this file (repeatable)' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from parse" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from help" -f -a "query" -d 'Evaluate expressions on a JSON or YAML document'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from help" -f -a "function" -d 'Describe the functions that Kyverno adds to JMESPath'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from help" -f -a "parse" -d 'Show the syntax tree of expressions'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand jp; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l output-format -d 'Format of the results. `yaml` is the default text, except as the syntax of a policy report' -r -f -a "yaml\t''
grouped\t''
concise\t''
json\t''
sarif\t''
junit\t''
github\t''
gitlab\t''
markdown\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l report -d 'Also write the results to FILE, in any format but `yaml`. Repeat it for more' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -l fix -d 'Rewrite deprecated fields and operators in place, and report what is left'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lint" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -l stdio -d 'Accepted for the editors that pass it: the server always uses stdin and stdout'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand lsp" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -s o -l output -d 'Folder for the new policies, exceptions and tests' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -s r -l resources -d 'File or folder of manifests on which old and new must agree too. Repeat it for more' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l cluster-state -d 'File or folder of objects that exist in the cluster of those manifests' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l probes -d 'Folder in which to save the probes, as a test of the new policies' -r -f -a "(__fish_complete_directories)"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -l keep-foreign -d 'Convert generate rules with `synchronize` too, though they will no longer take over objects that others made'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand migrate" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand schema" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -s r -l resource -d 'Files or folders that hold Kyverno\'s Deployment; `-` is stdin. Repeat it, or separate paths with commas' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l deployment -d 'Kyverno\'s Deployment, if neither kyverno/kyverno nor kyverno/kyverno-admission-controller' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l set -d 'Record this status, instead of reporting the recorded one and probing the webhook' -r -f -a "active\t''
inactive\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -s o -l output -d 'Write the updated Deployment and any Event to a file (if PATH ends in .yaml or .yml) or a folder' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand status" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -s f -l file-name -d 'The name of the test files' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -s t -l test-case-selector -d 'Run only some results, as in `policy=a,rule=b,resource=c*`' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -s o -l output-format -d 'Print the rows as one document' -r -f -a "json\t''
yaml\t''
markdown\t''
junit\t''"
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l cache-rebuild -d 'How often --watch drops the results that it keeps, and runs afresh' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l fail-under -d 'Exit 1 if coverage is under this; implies --coverage' -r
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l fail-only -d 'Show only the rows that failed'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l detailed-results -d 'Show the message of each row'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l as-cluster -d 'Judge each object as the API server hands it on: decoded, and with its defaults'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l require-tests -d 'Exit 1 if there is no test to run'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l watch -d 'Run again whenever an input changes, and show what is different'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l update -d 'Rewrite the results and expected files that differ, keeping comments'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -l coverage -d 'List the rules and CEL validations that no test makes both pass and fail'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand test" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand completion" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -l config -d 'Read this configuration, in place of the nearest .kyverno-rs.yaml' -r -F
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -l strict -d 'Exit 1 on any notice or warning about the input'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -l remove-color -d 'Print without colour, as when NO_COLOR is set'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -l no-config -d 'Read no configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -l no-gitignore -d 'Also read what .gitignore leaves out of folders'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand version" -s h -l help -d 'Print help'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "admit" -d 'Print manifests as a cluster\'s first webhook would see them'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "apply" -d 'Apply policies to manifests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "cel" -d 'Try out CEL expressions, with the libraries of Kubernetes and Kyverno'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "compare" -d 'Show what a change of policies would do to manifests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "create" -d 'Write a test, a values file, a user info file or an exception'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "fix" -d 'Rewrite what is deprecated in policies or tests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "init" -d 'Write a .kyverno-rs.yaml for this repository'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "jp" -d 'Try out JMESPath expressions, in Kyverno\'s dialect'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "lint" -d 'Check policies, exceptions and tests, with no resources'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "lsp" -d 'Run the language server, for an editor'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "migrate" -d 'Convert ClusterPolicies to the CEL kinds, and prove that nothing changed'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "schema" -d 'Print a JSON Schema of policies, tests or the configuration'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "status" -d 'Report or set the webhook status on Kyverno\'s Deployment'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "test" -d 'Run the tests of policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "completion" -d 'Print a shell\'s completion script'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "version" -d 'Print the version, and the Kyverno version that it follows'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and not __fish_seen_subcommand_from admit apply cel compare create fix init jp lint lsp migrate schema status test completion version help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from cel" -f -a "query" -d 'Evaluate an expression and print its value as JSON'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from cel" -f -a "type" -d 'Print the type of an expression, and the fields that it has'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from cel" -f -a "function" -d 'Describe the functions that an expression can call'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from create" -f -a "test" -d 'Write a test, from today\'s results or from flags'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from create" -f -a "values" -d 'Write a values file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from create" -f -a "user-info" -d 'Write a user info file'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from create" -f -a "exception" -d 'Write a PolicyException'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from fix" -f -a "policy" -d 'Rewrite the deprecated fields and operators of policies'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from fix" -f -a "test" -d 'Rewrite the deprecated fields of tests'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from jp" -f -a "query" -d 'Evaluate expressions on a JSON or YAML document'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from jp" -f -a "function" -d 'Describe the functions that Kyverno adds to JMESPath'
complete -c kyverno-rs -n "__fish_kyverno_rs_using_subcommand help; and __fish_seen_subcommand_from jp" -f -a "parse" -d 'Show the syntax tree of expressions'
