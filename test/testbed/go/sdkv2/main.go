// A provider built the way pulumi-aws is: Terraform SDKv2 resources behind the static bridge. It stores nothing.
package main

import (
	"context"
	"encoding/json"
	"io"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/id"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	pulumidiag "github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"
)

type fields = map[string]*schema.Schema

var text = &schema.Schema{Type: schema.TypeString}

func succeed(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }

func create(_ context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
	data.SetId(id.UniqueId())
	return diag.FromErr(data.Set("arn", "arn:depot:"+data.Id()))
}

func resource(own fields) *schema.Resource {
	own["name"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true}
	own["arn"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	own["tags"] = &schema.Schema{Type: schema.TypeMap, Optional: true, Elem: text}
	return &schema.Resource{
		Schema: own, CreateContext: create, ReadContext: succeed, UpdateContext: succeed, DeleteContext: succeed,
	}
}

func database() *schema.Resource {
	return resource(fields{
		"engine":     {Type: schema.TypeString, Optional: true, ForceNew: true, Default: "postgres"},
		"size":       {Type: schema.TypeInt, Optional: true},
		"network_id": {Type: schema.TypeString, Optional: true, ForceNew: true},
		"password":   {Type: schema.TypeString, Optional: true, Sensitive: true},
		"master_key": {Type: schema.TypeString, Optional: true, Sensitive: true, ForceNew: true},
		"zones":      {Type: schema.TypeSet, Optional: true, ForceNew: true, Elem: text},
		"scripts":    {Type: schema.TypeList, Optional: true, ForceNew: true, Elem: text},
		"storage": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: fields{
			"encrypted": {Type: schema.TypeBool, Optional: true, ForceNew: true},
			"iops":      {Type: schema.TypeInt, Optional: true},
		}}},
	})
}

func network() *schema.Resource {
	return resource(fields{"cidr": {Type: schema.TypeString, Required: true, ForceNew: true}})
}

func main() {
	info := tfbridge.ProviderInfo{
		Name:    "depot",
		Version: "1.0.0",
		P: shimv2.NewProvider(&schema.Provider{
			Schema:       fields{"region": {Type: schema.TypeString, Optional: true}, "retries": {Type: schema.TypeInt, Optional: true}},
			ResourcesMap: map[string]*schema.Resource{"depot_database": database(), "depot_network": network()},
		}),
		Config: map[string]*tfbridge.SchemaInfo{"region": {ForcesProviderReplace: tfbridge.True()}},
		Resources: map[string]*tfbridge.ResourceInfo{
			"depot_database": {Tok: "depot:index/database:Database"},
			"depot_network":  {Tok: "depot:index/network:Network"},
		},
		MetadataInfo: tfbridge.NewProviderMetadata(nil),
	}
	info.SetAutonaming(63, "-")

	quiet := pulumidiag.DefaultSink(io.Discard, io.Discard, pulumidiag.FormatOptions{Color: colors.Never})
	spec, err := tfgen.GenerateSchema(info, quiet)
	contract.AssertNoErrorf(err, "generating the schema")
	document, err := json.Marshal(spec)
	contract.AssertNoErrorf(err, "encoding the schema")
	tfbridge.Main(info.Name, info.Version, info, document)
}
